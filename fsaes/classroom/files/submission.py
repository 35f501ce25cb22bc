"""What one document shows its reader, and the answer that one or more of them make."""

from dataclasses import dataclass, field

SCAN = "it is a scan, a picture or handwriting, with next to no text"
PICTURE = "it holds a picture"
STAMP, CAPTION = 20, 5  # words. Beside a large picture or a small one, fewer are not an answer


@dataclass
class Submission:
    """Without text and with a problem, it is unreadable, and must never be scored as blank."""

    text: str
    problem: str = ""  # why some of it, or all, could not be read

    @classmethod
    def beside(cls, text: str, pictures: list[bool]) -> "Submission":
        """Judge text that has these pictures beside it. Each says whether it is large."""
        text = text.replace("\u00ad", "").strip()  # a soft hyphen only marks where a word may break
        if pictures and len(text.split()) < (STAMP if any(pictures) else CAPTION):
            return cls("", SCAN)
        return cls(text, PICTURE if any(pictures) else "")

    @classmethod
    def joined(cls, parts: "list[Submission]") -> "Submission":
        """Make one answer of a pupil's files. The same words in two formats count once."""
        texts = {tuple(part.text.split()): part.text for part in parts if part.text}
        return cls("\n\n".join(texts.values()), next((p.problem for p in parts if p.problem), ""))


@dataclass
class Answer:
    """A row in the table that a folder of documents becomes."""

    id: str
    work: Submission
    pupil: str = ""
    question: str = ""
    # Each file's own text, where the answer is not simply that of one file.
    files: dict[str, str] = field(default_factory=dict)
