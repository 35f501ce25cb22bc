"""Name an answer so that its mark finds it again in a sorted, longer or newer export."""

from collections import Counter
from hashlib import sha256

from fsaes.classroom.reading.quiz import Question

Place = dict[str, str]  # `answer`: a digest of the text, and which copy it is. `name`: the pupil


def digest(text: str, name: str) -> str:
    content = " ".join(text.split()) or f"no text from {name}"
    return sha256(content.encode()).hexdigest()[:16]


class Places:
    def __init__(self, question: Question) -> None:
        self.of: list[Place] = []
        self.by_pupil: dict[tuple[str, str], list[int]] = {}
        seen: Counter[str] = Counter()
        for at, text in enumerate(question.texts):
            name = question.pupils[at].id or f"row {question.rows[at]}"
            seen[own := digest(text, name)] += 1
            self.of.append({"answer": f"{own}-{seen[own]}", "name": name})
            # Version 1 named a pupil as the output does.
            for alias in {name, question.names[at], f"row {question.rows[at]}"}:
                self.by_pupil.setdefault((digest(text, alias), alias), []).append(at)
        self.by_text = {place["answer"]: at for at, place in enumerate(self.of)}

    def same_pupil(self, place: Place) -> int | None:
        """Return the position at which this pupil has this text."""
        found = self.by_pupil.get((place["answer"].partition("-")[0], place["name"]), [])
        copy = self.by_text.get(place["answer"])
        return copy if copy in found else next(iter(found), None)

    def find(self, place: Place) -> int | None:
        """Return that, or else the position of the same copy of the text."""
        at = self.same_pupil(place)
        return self.by_text.get(place["answer"]) if at is None else at
