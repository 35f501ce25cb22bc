"""Name an answer so that its mark finds it again in a sorted, longer or newer export."""

import re
from collections import Counter
from hashlib import sha256

from fsaes.classroom.files import titles
from fsaes.classroom.files.sheet import Sheet, plain
from fsaes.classroom.reading.quiz import Question

Place = dict[str, str]  # `answer`: a digest of the text, and which copy it is. `name`: the pupil

ROW = re.compile(r"row \d+")  # the name of a pupil without an id
CARET = re.compile(r"\^(?:\(([^()]*)\))?")
TIE = 12  # answers that stand for their class
OWN_WORDS, LEAST_UNCHANGED = 8, 0.8


def digest(text: str, name: str) -> str:
    content = " ".join(text.split()) or f"no text from {name}"
    return sha256(content.encode()).hexdigest()[:16]


class Places:
    """`of` has each answer's place, and `tie` those of the longest answers."""

    def __init__(self, question: Question, sheet: Sheet) -> None:
        self.texts, self.has_ids = question.texts, any(pupil.id for pupil in question.pupils)
        self.of: list[Place] = []
        self.by_pupil: dict[tuple[str, str], list[int]] = {}
        # Another run may have taken the ids from another of these columns.
        naming = [at for at, t in enumerate(sheet.header) if titles.IDS.fullmatch(plain(t))]
        columns = [[cell.strip() for cell in sheet.column(at, question.rows)] for at in naming]
        ids = [question.names, *(cells for cells in columns if len(set(cells)) == len(cells))]
        seen: Counter[str] = Counter()
        for at, (text, pupil) in enumerate(zip(question.texts, question.pupils, strict=True)):
            row = f"row {question.rows[at]}"
            seen[own := digest(text, pupil.id or row)] += 1
            self.of.append({"answer": f"{own}-{seen[own]}", "name": pupil.id or row})
            # Before version 3, 10^3 was read as 103, 90% as 0.9, and each file as an answer.
            old_ids, old_texts = (
                sheet.formerly.get((question.rows[at], column), [])
                for column in [0, question.column]
            )
            texts = {text, *old_texts, *(CARET.sub(r"\1", each) for each in [text, *old_texts])}
            for alias in {pupil.id, pupil.name, row, *old_ids, *(cells[at] for cells in ids)}:
                for each in texts:
                    self.by_pupil.setdefault((digest(each, alias), alias), []).append(at)
        self.by_text = {place["answer"]: at for at, place in enumerate(self.of)}
        self.names = {name for _, name in self.by_pupil}
        longest = sorted(range(len(self.of)), key=lambda at: -len(self.texts[at]))
        self.tie = [self.of[at] for at in longest[:TIE]]

    def same_pupil(self, place: Place) -> int | None:
        """Return the position at which this pupil has this text."""
        found = self.by_pupil.get((place["answer"].partition("-")[0], place["name"]), [])
        copy = self.by_text.get(place["answer"])
        return copy if copy in found else next(iter(found), None)

    def find(self, place: Place) -> int | None:
        """A pupil is their id. Only without one, then or now, is the text alone enough."""
        at = self.same_pupil(place)
        return self.by_text.get(place["answer"]) if at is None and self._by_text(place) else at

    def _by_text(self, place: Place) -> bool:
        return not self.has_ids or bool(ROW.fullmatch(place["name"]))

    def has_pupil(self, place: Place) -> bool:
        return self._by_text(place) or place["name"] in self.names


def fit(named: list[Place], *questions: Places) -> float:
    """Return the share of these answers that the questions have, or 0 if that could be by chance.

    Pupils of another class, or in another quiz, give the same few words but hardly the same
    sentences.
    """
    named = list({(place["answer"], place["name"]): place for place in named}.values())
    found = [each.texts[at] for each in questions for at in map(each.find, named) if at is not None]
    still_here = sum(any(each.has_pupil(place) for each in questions) for place in named)
    sentences = {text for text in found if len(text.split()) >= OWN_WORDS}
    is_unchanged = len(found) >= max(LEAST_UNCHANGED * still_here, min(len(named), 3), 1)
    return len(found) / len(named) if is_unchanged or len(sentences) > 1 else 0
