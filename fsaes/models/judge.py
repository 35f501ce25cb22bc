"""Ask a language model whether each answer is right, and take the probability of its "yes"."""

import math
import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsaes.models.hub import FLAN, load_tokenizer, pretrained
from fsaes.models.inputs import Reference, as_references, as_texts, is_written, readable

PROMPT = (
    "Question: {question}\nCorrect answer: {reference}\nStudent's answer: {answer}\n\n"
    "Does the student's answer say the same as the correct answer? Reply with yes or no."
)
SPELLINGS = {word: [word, word.title(), f" {word}", f" {word.title()}"] for word in ["yes", "no"]}
LEAST_SHARE = 0.05  # of the probability, which a model must put on yes or no to have answered
VERDICT = re.compile(r"\W*(yes|no)\b(?! (?:or|comment|way to|idea))", re.IGNORECASE)


class NoOpinion(Exception):
    """The judge gave no usable reply. That is a missing value, and never a 0."""


@dataclass
class Judge:
    """A function from texts to numbers from 0 to 1, with NaN where the model gave no opinion.

    Parameters
    ----------
    question, reference : the question, and a model answer or a list of right answers.
    model : a model on huggingface.co, or its folder. With `base_url`, the server's name for one.
    base_url : an OpenAI-compatible server, such as http://127.0.0.1:8080/v1. **Every answer is
        sent there.** Without it, the model runs on this computer and nothing is sent.
    api_key : for that server. By default, it is the environment's OPENAI_API_KEY, if there is one.
    prompt : what to ask, with {question}, {reference} and {answer}. It must ask for yes or no.
    timeout : the seconds to wait for each reply.
    """

    question: str
    reference: Reference
    model: str = FLAN
    base_url: str | None = None
    _: KW_ONLY
    api_key: str | None = field(default=None, repr=False)
    prompt: str = PROMPT
    timeout: float = 60
    device: str = "auto"

    def prompt_for(self, answer: str) -> str:
        if "{answer}" not in self.prompt:
            raise ValueError("The prompt needs {answer}, where each pupil's answer is to go.")
        reference = " Or: ".join(as_references(self.reference))
        parts = {"question": self.question or "", "reference": reference, "answer": answer}
        asked = re.sub(r"\{(question|reference|answer)\}", lambda name: parts[name[1]], self.prompt)
        return readable(asked)

    def __call__(self, texts: Iterable[str]) -> NDArray:
        texts, opinions, problems = as_texts(texts), {}, []
        ask: Any = local_model(self.model, self.device) if self.base_url is None else Server(self)
        for text in dict.fromkeys(np.array(texts, dtype=object)[is_written(texts)]):
            try:
                opinions[text] = ask(self.prompt_for(text))
            except NoOpinion as problem:
                problems.append(problem)
        if problems:
            said = f"The judge gave no opinion on {len(problems)} of the answers: {problems[0]}"
            warnings.warn(said, stacklevel=2)
        return np.array([opinions.get(text, np.nan) for text in texts])


def share_of_yes(yes: float, no: float) -> float:
    if yes + no < LEAST_SHARE:
        raise NoOpinion("its reply did not start with yes or no.")
    return yes / (yes + no)


class LocalModel:
    def __init__(self, name: str, device: str) -> None:
        import transformers  # here, because a server needs none of it

        from fsaes.models.runtime.devices import choose_device

        self.tokenizer = pretrained(load_tokenizer, name)
        self.config = pretrained(transformers.AutoConfig.from_pretrained, name)
        kind = "AutoModelForSeq2SeqLM" if self.config.is_encoder_decoder else "AutoModelForCausalLM"
        model = pretrained(getattr(transformers, kind).from_pretrained, name, dtype="float32")
        self.model = model.to(choose_device(device)).eval().requires_grad_(False)
        # A spelling that takes several tokens starts with one that could mean anything.
        cut = {
            w: self.tokenizer(SPELLINGS[w], add_special_tokens=False).input_ids for w in SPELLINGS
        }
        self.yes, self.no = (sorted({ids[0] for ids in cut[w] if len(ids) == 1}) for w in SPELLINGS)
        if not (self.yes and self.no):
            raise ValueError(f"{name} has no token for yes or for no, so it cannot be a judge.")

    def logits(self, prompt: str) -> NDArray:
        """Return the logit of each token in the vocabulary, as the first of the model's reply."""
        if is_chat := bool(self.tokenizer.chat_template):
            turn = [{"role": "user", "content": prompt}]
            prompt = self.tokenizer.apply_chat_template(
                turn, add_generation_prompt=True, tokenize=False
            )
        cut = self.tokenizer(
            prompt, add_special_tokens=not is_chat, return_tensors="pt", verbose=False
        )
        ids = cut.input_ids.to(self.model.device)
        if ids.shape[1] > getattr(self.config, "max_position_embeddings", 2048):
            raise NoOpinion("an answer was longer than the model can read.")
        start: dict[str, Any] = {"logits_to_keep": 1}
        if self.config.is_encoder_decoder:
            start = {"decoder_input_ids": ids.new_full((1, 1), self.config.decoder_start_token_id)}
        return self.model(input_ids=ids, **start).logits[0, -1].cpu().numpy()

    def __call__(self, prompt: str) -> float:
        logits = self.logits(prompt)
        chances = np.exp(logits - np.logaddexp.reduce(logits))
        return share_of_yes(float(chances[self.yes].sum()), float(chances[self.no].sum()))


local_model = cache(LocalModel)


class Server:
    def __init__(self, judge: Judge) -> None:
        try:
            import openai
        except ModuleNotFoundError as error:
            raise ImportError('A server needs one more package: pip install ".[judge]"') from error
        if not re.match(
            r"https?://\w|https?://\[", str(judge.base_url)
        ):  # the client has a default
            raise ValueError(
                f"base_url must start with http:// or https://, not {judge.base_url!r}."
            )
        key = judge.api_key or os.environ.get("OPENAI_API_KEY") or "none"
        self.client = openai.OpenAI(
            base_url=judge.base_url, api_key=key, timeout=judge.timeout, max_retries=1
        )
        self.openai, self.model = openai, judge.model
        self.wanted: dict[str, Any] = {"logprobs": True, "top_logprobs": 10}

    def __call__(self, prompt: str) -> float:
        try:
            choice = self._reply(prompt).choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                raise NoOpinion("it refused.")
            tokens = choice.logprobs.content if choice.logprobs else None
            text = choice.message.content or ""
        except (
            self.openai.OpenAIError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise NoOpinion(f"the request failed ({type(error).__name__}).") from error
        if not (verdict := VERDICT.match(text)):
            raise NoOpinion("its reply did not start with yes or no.")
        # The verdict is the first token with a letter in it, as in "**Yes**".
        first = next((each for each in tokens or [] if re.search(r"\w", each.token)), None)
        if first is None or not first.top_logprobs:
            return float(verdict[1].lower() == "yes")
        yes, no = (
            sum(math.exp(t.logprob) for t in first.top_logprobs if t.token.strip().lower() == word)
            for word in SPELLINGS
        )
        return share_of_yes(yes, no)

    def _reply(self, prompt: str, plainly: bool = False) -> Any:
        """A server that gives no probabilities may refuse the request for them."""
        try:
            reply = self.client.chat.completions.create(
                model=self.model, messages=[{"role": "user", "content": prompt}], max_tokens=4,
                temperature=0, **({} if plainly else self.wanted),
            )  # fmt: skip
        except (self.openai.BadRequestError, self.openai.UnprocessableEntityError):
            if plainly or not self.wanted:
                raise
            reply, self.wanted = self._reply(prompt, plainly=True), {}
        return reply
