"""What a language model said to one prompt."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Reply(NamedTuple):
    """A server gives `text` and perhaps `tokens`. A model on this computer gives `chances`.

    tokens : each piece of the text, with the probabilities of the likeliest pieces in its place.
    chances : the probability that the reply is each label. Both have their keys in lower case.
    problem : why there is neither.
    may_pass : whether that problem may be gone at the next try, as a time-out may.
    """

    text: str = ""
    tokens: Sequence[tuple[str, Mapping[str, float]]] = ()
    chances: Mapping[str, float] = {}
    problem: str = ""
    may_pass: bool = False


Keep = Callable[[str, Reply], None]  # is given each prompt with its reply, as soon as that is in
