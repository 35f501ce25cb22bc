"""The marking app's record: a line of JSON for each mark, added the moment that it is given."""

import json
import os
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from typing import Any

from fsaes.classroom.answers import Answers
from fsaes.classroom.files.sheet import plain

FORMAT, VERSION = "fsaes marks", 1


def fingerprints(answers: Answers) -> list[str]:
    """Name each answer by its text, so that its mark finds it in a sorted or longer export."""
    seen: Counter[str] = Counter()
    prints = []
    for name, text in zip(answers.names, answers.texts, strict=True):
        content = " ".join(text.split()) or f"no text from {name}"
        seen[content] += 1
        prints.append(f"{sha256(content.encode()).hexdigest()[:16]}-{seen[content]}")
    return prints


class Journal:
    """Lines are only ever added, so a crash or a second window cannot damage earlier ones."""

    def __init__(self, answers: Answers) -> None:
        source, sheet = answers.sheet.path.resolve(), answers.sheet
        self.path = source.with_name(f"{source.name}.marks.jsonl")
        title = sheet.header[answers.text_column]
        self.question = [sheet.tab, plain(title), sheet.named(title).index(answers.text_column)]

    def add(self, **entry: Any) -> None:
        line = {"format": FORMAT, "version": VERSION, "question": self.question, **entry}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(line)}")  # starting a line, in case the last was cut off
            file.flush()
            os.fsync(file.fileno())

    def entries(self) -> list[dict[str, Any]]:
        lines = []
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError):  # blank, or cut off by a power cut
                lines.append(json.loads(line))
        for entry in lines:
            if not isinstance(entry, dict) or (entry.get("format"), entry.get("version")) != (
                FORMAT,
                VERSION,
            ):
                raise ValueError(f"{self.path} is damaged, or was written by a later fsaes.")
        return [entry for entry in lines if entry["question"] == self.question]

    def scale(self) -> list[str] | None:
        return next((line["scale"] for line in reversed(self.entries()) if "scale" in line), None)

    def marks(self) -> list[tuple[str, str]]:
        """Return each fingerprint and mark that has not been undone, oldest first."""
        given: list[tuple[str, str]] = []
        for entry in self.entries():
            if "mark" in entry:
                given.append((entry["answer"], entry["mark"]))
            elif "undo" in entry:
                turns = [turn for turn, (answer, _) in enumerate(given) if answer == entry["undo"]]
                if turns:
                    del given[turns[-1]]
        return given
