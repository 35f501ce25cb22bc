"""What a language model said to one prompt."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

THOUGHT = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|analysis|reflection|scratchpad)"
THINKING_STARTS = rf"[<\[◁]{THOUGHT}[>\]▷]|<\|channel\|?>(?:analysis|thought)"
THINKING_ENDS = rf"[<\[◁]/{THOUGHT}[>\]▷]|<channel\|>|<\|channel\|>final<\|message\|>"


class Reply(NamedTuple):
    """A server gives `text` and perhaps `tokens`. A model on this computer gives `chances`.

    tokens : each piece of the text, with the probabilities of the likeliest pieces in its place.
    chances : the probability that the reply is each label. Both have their keys in lower case.
    problem : why there is neither.
    """

    text: str = ""
    tokens: Sequence[tuple[str, Mapping[str, float]]] = ()
    chances: Mapping[str, float] = {}
    problem: str = ""


Keep = Callable[[str, Reply], None]  # is given each prompt with its reply, as soon as that is in


class Unavailable(OSError):
    """A server cannot be used just now, although its key and its model may well be right."""


def without_thinking(text: str) -> str:
    """Return what a model says once it has finished thinking. Its drafts are no verdict.

    >>> without_thinking("[THINK]Perhaps 3.[/THINK] 1"), without_thinking("<think>Perhaps 3")
    ('1', '')
    """
    text = re.sub(rf"(?is)(?:{THINKING_STARTS}).*?(?:{THINKING_ENDS}|\Z)", "", text)
    # Some chat templates open the thought themselves, so that the reply only closes it.
    return re.split(f"(?i){THINKING_ENDS}", text)[-1].strip()
