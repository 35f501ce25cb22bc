"""Notice answers in another language than the one that they would be scored in."""

import regex
from wordfreq import available_languages, top_n_list

from fsaes.classroom.files.choices import NeedsChoice
from fsaes.models.features import UNSPACED, check_language, words

COMMONEST = 300  # words of a language, which make up about half of its sentences
USUAL_SHARE, CLEAR_LEAD = 0.3, 0.2
FEWEST_WORDS, SAMPLE = 30, 50_000  # characters
UNSPACED_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")


def check_written_in(language: str, texts: list[str]) -> None:
    check_language(language)
    sample = " ".join(texts)[:SAMPLE]
    if len(UNSPACED_LETTER.findall(sample)) > sum(map(str.isalpha, sample)) / 2:
        raise ValueError("fsaes cannot score Chinese, Japanese, Korean or Thai.")
    written = [word for word in words(sample) if word.isalpha() and len(word) > 1]

    def share(code: str) -> float:
        common = set(top_n_list(code, COMMONEST, wordlist="small"))
        return sum(word in common for word in written) / len(written)

    if len(written) < FEWEST_WORDS or share(language) >= USUAL_SHARE:
        return
    likeliest = max(sorted(set(available_languages("small")) - UNSPACED), key=share)
    if share(likeliest) >= share(language) + CLEAR_LEAD:
        problem = f"The answers seem to be in the language {likeliest!r}, and not in {language!r}."
        raise NeedsChoice(problem, "language", {likeliest: f"Score them as {likeliest!r}"})
