"""Save a scorer as its class, marks and settings, in JSON. Loading fits it again from those.

Nothing in the file is code, and nothing in it depends on how the scorer works inside.
"""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fsaes.classroom.files.disk import check_output, replacing
from fsaes.models import FewShotScorer

FORMAT, VERSION = "fsaes scorer", 1
SETTINGS = {"encoder": str, "language": str, "finetune": bool, "random_state": int}


@dataclass
class Standard:
    """A fitted scorer, and what a teacher calls its answers and its scores."""

    scorer: FewShotScorer
    names: list[str]
    words: tuple[str, ...] = ()
    warning: str = ""

    def save(self, path: Path) -> None:
        scorer = self.scorer
        settings = {name: kind(getattr(scorer, name)) for name, kind in SETTINGS.items()}
        if Path(scorer.encoder).is_dir():  # so that it is found from any other folder
            settings["encoder"] = str(Path(scorer.encoder).resolve())
        columns = self.names, scorer.texts_, scorer.marks_, scorer.explain()["score"]
        content = {
            "format": FORMAT,
            "version": VERSION,
            "settings": settings,
            "scale": None if scorer.scale is None else scorer.levels_.tolist(),
            "words": self.words,
            "answers": [
                {"name": name, "text": text, "mark": None if np.isnan(mark) else mark, "score": got}
                for name, text, mark, got in zip(*columns, strict=True)
            ],
        }
        with replacing(path) as draft:
            draft.write_text(json.dumps(content, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, path: Path, **options: Any) -> "Standard":
        if not path.is_file():
            raise FileNotFoundError(f"There is no saved scorer at {path}. --save makes one.")
        try:
            content = json.loads(path.read_bytes())
            if (content["format"], content["version"]) != (FORMAT, VERSION):
                raise ValueError(f"it is version {content['version']} of {content['format']!r}")
            names, texts, marks, scores = (
                [answer[key] for answer in content["answers"]]
                for key in ["name", "text", "mark", "score"]
            )
            settings = {name: kind(content["settings"][name]) for name, kind in SETTINGS.items()}
            scale, words = content["scale"], tuple(map(str, content["words"]))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"{path} is not a scorer that this fsaes can read ({error}). It is another kind "
                "of file, is damaged, or was saved by a later fsaes: if so, upgrade."
            ) from error
        scorer = FewShotScorer(scale=scale, **settings, **options).fit(texts, marks)
        changed = (scorer.explain()["score"] != scores).sum()
        warning = (
            f"Since {path} was saved, fsaes or the encoder has changed: the same marks now give "
            f"{changed} of its {len(texts)} answers another score."
        )
        return cls(scorer, list(map(str, names)), words, warning if changed else "")


def save_scorer(scorer: FewShotScorer, path: str | Path, overwrite: bool = False) -> None:
    """Write a fitted FewShotScorer to a file. The file holds the text of the whole class."""
    if not isinstance(scorer, FewShotScorer):
        raise TypeError(f"Only a FewShotScorer can be saved, not a {type(scorer).__name__}.")
    check_is_fitted(scorer, "known_marks_")
    check_output(Path(path), "--save", [], [], overwrite)
    Standard(scorer, [f"answer {at}" for at in range(len(scorer.texts_))]).save(Path(path))


def load_scorer(path: str | Path, device: str = "auto") -> FewShotScorer:
    """Return the scorer that `save_scorer` or `fsaes score --save` wrote."""
    standard = Standard.load(Path(path), device=device)
    if standard.warning:
        warnings.warn(standard.warning, stacklevel=2)
    return standard.scorer
