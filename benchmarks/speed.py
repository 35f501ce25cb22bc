"""Fitting and scoring 150 essays, against only encoding them: python benchmarks/speed.py"""

from time import perf_counter

import wordfreq
from recording import Row, record_timing
from sentence_transformers import SentenceTransformer

from fsaes import FewShotScorer, data
from fsaes.models import features
from fsaes.models.encoders import get_encoder
from fsaes.models.fewshot import similarity
from fsaes.models.hub import MINILM
from fsaes.models.runtime.windows import WINDOW

REPEATS = 3


def measure() -> list[Row]:
    essays = data.load("ellipse", prompt="Distance learning").head(150)
    texts, marks = essays["text"].tolist(), essays["score"].where(essays.index < 20)
    encoder, bare = get_encoder(MINILM, "cpu"), SentenceTransformer(MINILM, device="cpu")
    bare.max_seq_length = WINDOW

    cut = bare.tokenizer(
        texts,
        truncation=True,
        max_length=WINDOW,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    windows = [
        texts[owner][spans[1][0] : spans[-2][1]]  # the first and last tokens are [CLS] and [SEP]
        for owner, spans in zip(
            cut["overflow_to_sample_mapping"], cut["offset_mapping"], strict=True
        )
    ]

    # Load the models and the word list, on other texts.
    warm_up = data.load("practice", prompt="place")
    FewShotScorer(device="cpu").fit(warm_up["text"], warm_up["score"])
    bare.encode(warm_up["text"].tolist())

    rows = []
    for repeat in range(REPEATS):
        encoder.known.clear()
        features.zipf.cache_clear()
        similarity.measures_of.cache_clear()
        for count in similarity.NGRAMS.values():
            count.known.clear()
        wordfreq._wf_cache.clear()
        start = perf_counter()
        FewShotScorer(device="cpu").fit(texts, marks).predict(texts)
        middle = perf_counter()
        bare.encode(windows)
        seconds = {"fit_and_score": middle - start, "bare_encode": perf_counter() - middle}
        rows.append({"repeat": repeat, "windows": len(windows), **seconds})
        print(rows[-1], flush=True)
    return rows


if __name__ == "__main__":
    record_timing("speed", measure)
