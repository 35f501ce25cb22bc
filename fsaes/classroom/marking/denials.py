"""Notice an answer that denies what right answers say. The scorer sees their words in it."""

from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray

from fsaes.models import FewShotScorer
from fsaes.models.features import words, zipf
from fsaes.models.inputs import as_references

OPPOSITE = "may say the opposite of a right answer"
NEGATIONS = {
    "en": r"not?|never|neither|nor|none|nothing|cannot|\w+n['\u2019]t|(is|are|do|does|did|wo|ca)nt",
    "de": r"nicht|nichts|nie|niemals|weder|kein(e[mnrs]?)?",
    "es": r"no|nunca|jamás|ni|tampoco|nada|ningún|ningun[ao]",
    "fr": r"ne|n['\u2019]\w+|jamais|ni|rien|aucune?",
    "it": r"non|mai|né|niente|nessun[ao]?",
    "nl": r"niet|niets|nooit|noch|geen",
    "pt": r"não|nao|nunca|jamais|nem|nada|nenhuma?",
}
CLAUSE_END = regex.compile(r"[.,;:!?()\n]")
STEM, SMALL_WORD = 5, 6.0  # letters that "condense" and "condenses" share; a Zipf frequency
REACH = 2  # the words after a negation that it denies, not counting small ones
NEAR_COPY = 0.75  # the share of two answers' stems that both have
RAREST, SHORT = 4, 15  # stems. A longer answer may deny a thing in one case, and say it of another
USUAL = 0.3  # the share of the good answers that must say a thing


class Claims(NamedTuple):
    """An answer's word stems, those that it denies, and its negations."""

    stems: set[str]
    denied: set[str]
    negations: int

    def is_short_denial(self, stems: set[str]) -> bool:
        return len(self.stems) <= SHORT and bool(self.denied & stems)

    def is_near(self, other: "Claims") -> bool:
        return len(self.stems & other.stems) >= NEAR_COPY * max(len(self.stems | other.stems), 1)


@lru_cache(maxsize=2000)
def claims_of(text: str, language: str) -> Claims:
    """
    >>> claims_of("It cools, but does not condense.", "en").denied
    {'conde'}
    """
    stems, denied, negations = set(), set(), 0
    is_negation = regex.compile(NEGATIONS.get(language, "")).fullmatch
    for clause in CLAUSE_END.split(text):
        reach = 0
        for word in words(clause):
            if is_negation(word):
                negations, reach = negations + 1, REACH
            elif zipf(word, language) < SMALL_WORD:
                stems.add(word[:STEM])
                denied |= {word[:STEM]} if reach > 0 else set()
                reach -= 1
    return Claims(stems, denied, negations)


def denials(texts: list[str], right: list[str], good: list[str], language: str) -> NDArray:
    """Return which texts deny what many `good` answers say, or are a negated copy of one.

    The teacher vouches for the `right` answers. What they deny, a text may deny too.
    """
    vouched, liked = ([claims_of(text, language) for text in own] for own in [right, good])
    saying = Counter(stem for claims in liked for stem in claims.stems - claims.denied)
    usual = {stem for stem, count in saying.items() if count >= USUAL * len(liked)}
    usual = usual.difference(*(claims.denied for claims in vouched))

    holding = defaultdict(list)
    for claims in liked:
        for stem in claims.stems if not claims.is_short_denial(usual) else []:
            holding[stem].append(claims)

    def denies(own: Claims) -> bool:
        # A near copy shares some of the rarest words, so only those answers need be compared.
        rarest = sorted(own.stems, key=lambda stem: (len(holding[stem]), stem))[:RAREST]
        twins = (o for stem in rarest for o in holding[stem] if o.negations != own.negations)
        if not (own.is_short_denial(usual) or any(map(own.is_near, twins))):
            return False
        return not any(own.negations == o.negations and own.is_near(o) for o in vouched)

    return np.array([denies(claims_of(text, language)) for text in texts])


def may_be_opposite(texts: list[str], explained: pd.DataFrame, scorer: FewShotScorer) -> NDArray:
    """Return which answers have a score above the worst, though they may be a denial."""
    scale, marks = scorer.scale_, scorer.left_out_["mark"]
    is_right = abs(marks - scale.worst) > scale.width / 2
    right = as_references(scorer.reference) + [
        scorer.cohort_.texts[at] for at in marks[is_right].index
    ]
    merit = abs(explained["score"].to_numpy() - scale.worst) / (scale.width or 1)
    good = right + [text for text, own in zip(texts, merit, strict=True) if own > 0]
    return (merit > 0) & denials(texts, right, list(dict.fromkeys(good)), scorer.language)
