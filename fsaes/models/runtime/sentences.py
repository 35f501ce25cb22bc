"""Load a sentence-transformers model, and embed with it in a way that can be trained."""

from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from sentence_transformers import SentenceTransformer
from torch import Tensor

from fsaes.models.hub import load_tokenizer
from fsaes.models.runtime.chunks import padded_in_chunks

CHUNK_TOKENS = 1024


def load_model(name: str, device: str | None = None, **where: Any) -> Any:
    """`where` holds the `revision`, and whether to use `local_files_only`."""
    # Without these files the library would quietly guess the pooling and the length.
    if where.get("local_files_only") and not Path(name).is_dir():
        listing = try_to_load_from_cache(name, "modules.json", revision=where.get("revision"))
        has_transformer = isinstance(listing, str) and "Transformer" in Path(listing).read_text()
        length = try_to_load_from_cache(
            name, "sentence_bert_config.json", revision=where.get("revision")
        )
        if listing is None or (has_transformer and length is None):
            raise OSError(f"The settings of {name} have not been downloaded.")
    model = SentenceTransformer(name, device=device, **where).float()
    if hasattr(model[0], "auto_model"):  # a static model has its vocabulary inside
        load_tokenizer(name, **where)  # raises if it is missing
    return model


def embed(model: Any, texts: list[str]) -> Tensor:
    """Like model.encode, but with a gradient."""
    batch = model.tokenizer(
        texts, truncation=True, max_length=model.max_seq_length, padding=True, return_tensors="pt"
    ).to(model.device)
    return padded_in_chunks(lambda chunk: model(chunk)["sentence_embedding"], batch, CHUNK_TOKENS)
