"""What columns are often called. A title is only a hint: any column can be named with a flag."""

import re

MARK = r"(?:score|mark|grade|point|note|bewertung|punkte|nota|calificaci[oó]n|cijfer|voto|ocena)s?"
PUPIL = r"(?:id|identifier|name|username|e-?mail|student|pupil|nom|nombre|nome)"

ANSWERS = re.compile(
    r"(text|answer|response|essay|online text|antwort|r[ée]ponse|respuesta)s?[ _]?\d*"
)
MARKS = re.compile(rf"(\w+ )?{MARK}\b.*|.*/ ?[\d.,]+")  # Moodle's is "Grade/5.00"
NOT_MARKS = re.compile(r"\b(id|max\w*|total|age|year|level|number|attempt|changed)\b")
PUPILS = re.compile(rf"(\w+[ _])?{PUPIL}([ _]\w+)?")
COMMENTS = re.compile(r"(\w+ )?(feedback|comments?|notes)( \w+)?")
USUAL = re.compile(rf"({ANSWERS.pattern}|{MARK}|{PUPIL}):?")
TOTAL = re.compile(
    r"((grand|overall|group|class) )?(totals?|sum|average|mean|median|highest|lowest)"
    r"( (mark|score|grade|points))?:?|\w*durchschnitt|summe|(moyenne|promedio)( \w+)?"
)


def tied_to(question: str) -> re.Pattern[str]:
    """Match the titles that belong to a question: "Why? [Score]", "Points - Why?" or "Q1 mark"."""
    own = re.escape(question)
    forms = [
        rf"{own} \[.*\]",
        rf".* [-\u2013] {own}",
        rf"{own}\W?_?{MARK}\)?",
        rf"{MARK}[ _:]+{own}",
    ]
    if number := re.fullmatch(r"\w+[ _](\d+)", question):  # "Answer 2" and "Mark 2"
        forms.append(rf"{MARK}[ _]?{number[1]}")
    return re.compile("|".join(forms))
