"""Run a language model here, for the probability that its reply to a prompt is each label."""

import re
from collections.abc import Iterator
from copy import deepcopy
from datetime import date
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsaes.models.hub import load_tokenizer, pretrained
from fsaes.models.runtime.reply import Keep, Reply

NEW_TOKENS, ALL_TOKENS = 256, 1536  # in a batch: those to read, and with those that are remembered
TODAY, DAY = re.compile(r"""strftime_now\(["'](.*?)["']\)"""), date(2026, 1, 1)

Tokens = tuple[int, ...]


class LocalModel:
    def __init__(self, name: str, device: str) -> None:
        import transformers  # here, because a server needs none of it

        from fsaes.models.runtime import precision
        from fsaes.models.runtime.devices import choose_device

        self.name, device = name, choose_device(device)
        self.config = pretrained(transformers.AutoConfig.from_pretrained, name)
        kind: Any = transformers.AutoModelForCausalLM
        if self.config.is_encoder_decoder:
            kind = transformers.AutoModelForSeq2SeqLM
        n_weights = precision.count_weights(kind, self.config)
        if device == "cpu":
            precision.check_memory(name, n_weights)  # before a download of gigabytes

        self.tokenizer = pretrained(load_tokenizer, name)
        if isinstance(self.tokenizer.chat_template, str):
            self.tokenizer.chat_template = on_a_fixed_day(self.tokenizer.chat_template)
        model = pretrained(kind.from_pretrained, name, dtype=precision.dtype_for(n_weights))
        self.model = model.to(device).eval().requires_grad_(False)
        if model.dtype.itemsize == 2 and not precision.multiplies_bfloat16(device):
            precision.widen(self.model)
        self.yes, self.no = ([ids[0] for ids in self.spellings(word)] for word in ["yes", "no"])

    def spellings(self, label: str) -> list[Tokens]:
        """Return the ways to write a label in one token, or else its one way in several."""
        ways = [label, label.title(), f" {label}", f" {label.title()}"]
        cut = [tuple(ids) for ids in self.tokenizer(ways, add_special_tokens=False).input_ids]
        if self.tokenizer.unk_token_id in cut[0]:
            raise ValueError(f"{self.name} cannot write the mark {label!r}.")
        return sorted({ids for ids in cut if len(ids) == 1}) or cut[:1]

    def tokens(self, prompt: str) -> Tokens:
        for special in self.tokenizer.get_added_vocab():  # an answer must not end its own turn
            prompt = prompt.replace(special, " ") if special.startswith("<") else prompt
        if is_chat := bool(self.tokenizer.chat_template):
            prompt = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}],
                add_generation_prompt=True, tokenize=False, enable_thinking=False,
            )  # fmt: skip
        return tuple(
            self.tokenizer(prompt, add_special_tokens=not is_chat, verbose=False).input_ids
        )

    def logits(self, prompt: str) -> NDArray:
        """Return the logit of each token in the vocabulary, as the first of the model's reply."""
        ((_, logits),) = self._read([self.tokens(prompt)], [()])
        return logits[0, 0].float().cpu().numpy()

    def ask(self, prompts: list[str], labels: list[str], keep: Keep) -> None:
        ways = {label.lower(): self.spellings(label) for label in labels}
        every = {ids for own in ways.values() for ids in own}
        # To see a label's later tokens, the model must be fed its earlier ones.
        leads = [ids[:-1] for ids in sorted(every)]
        leads = [a for a in dict.fromkeys(leads) if not any(is_start(a, b) for b in leads)]
        cut = {prompt: self.tokens(prompt) for prompt in prompts}
        room = getattr(self.config, "max_position_embeddings", 2048) - max(map(len, leads))
        for prompt in [prompt for prompt in cut if len(cut[prompt]) > room]:
            keep(prompt, Reply(problem="an answer was longer than the model can read."))
        fitting = [prompt for prompt in cut if len(cut[prompt]) <= room]
        for at, logits in self._read([cut[prompt] for prompt in fitting], leads) if fitting else []:
            chances = whole_chances(every, leads, logits.float().softmax(dim=-1).cpu().numpy())
            by_label = {label: sum(chances[ids] for ids in own) for label, own in ways.items()}
            keep(fitting[at], Reply(chances=by_label))

    def _read(self, prompts: list[Tokens], leads: list[Tokens]) -> Iterator[tuple[int, Any]]:
        """Yield each prompt's position, and its logits of shape (leads, steps, vocabulary)."""
        shared, memory = 0, None
        if len(prompts) > 1 and not self.config.is_encoder_decoder:  # it never looks ahead
            places = zip(*(prompt[:-1] for prompt in prompts), strict=False)
            start = [ids[0] for ids in takewhile(lambda ids: len(set(ids)) == 1, places)]
            if shared := len(start):
                memory = self.model(self._padded([start]), logits_to_keep=1, use_cache=True)
        if len(leads) > 1 and not self.config.is_encoder_decoder:
            for at, prompt in enumerate(prompts):
                yield at, self._with_each_lead(prompt, shared, leads, memory)
            return
        order = sorted(range(len(prompts)), key=lambda at: -len(prompts[at]))
        while order:
            longest = len(prompts[order[0]])
            rows = min(NEW_TOKENS // (longest - shared), ALL_TOKENS // longest)
            size = max(rows // len(leads), 1)
            batch, order = order[:size], order[size:]
            rests = [prompts[at][shared:] for at in batch]
            if self.config.is_encoder_decoder:
                logits = self._by_encoder(rests, leads)
            else:
                logits = self._by_decoder(rests, leads, memory and deepcopy(memory.cache))
            yield from zip(batch, logits.unflatten(0, (len(batch), len(leads))), strict=True)

    def _with_each_lead(self, prompt: Tokens, shared: int, leads: list[Tokens], start: Any) -> Any:
        """Read a prompt only once, however many ways there are to begin a mark."""
        import torch

        memory = start and deepcopy(start.cache)
        if unread := prompt[shared:-1]:
            ids = self._padded([unread])
            memory = self.model(ids, cache=memory, logits_to_keep=1, use_cache=True).cache
        longest = max(map(len, leads))
        padded = [lead + (0,) * (longest - len(lead)) for lead in leads]
        size = max(ALL_TOKENS // len(prompt), 1)
        groups = [padded[first : first + size] for first in range(0, len(leads), size)]
        return torch.cat([self._by_decoder([prompt[-1:]], own, deepcopy(memory)) for own in groups])

    def _by_encoder(self, prompts: list[Tokens], leads: list[Tokens]) -> Any:
        mask = self._padded([(1,) * len(prompt) for prompt in prompts])
        states = self.model.get_encoder()(self._padded(prompts), mask).last_hidden_state
        start = (self.config.decoder_start_token_id,)
        return self.model(
            encoder_outputs=(states.repeat_interleave(len(leads), dim=0),),
            attention_mask=mask.repeat_interleave(len(leads), dim=0),
            decoder_input_ids=self._padded([start + lead for _ in prompts for lead in leads]),
            use_cache=False,
        ).logits

    def _by_decoder(self, prompts: list[Tokens], leads: list[Tokens], memory: Any) -> Any:
        """Padding comes after the tokens that matter, so it needs no mask."""
        import torch

        ids = self._padded([prompt + lead for prompt in prompts for lead in leads])
        steps = range(max(map(len, leads)) + 1)
        wanted = self._padded(
            [[len(p) - 1 + step for step in steps] for p in prompts for _ in leads]
        )
        if memory is not None:
            memory.reorder_cache(ids.new_zeros(len(ids)))  # a copy for each row
        needed, places = wanted.unique(return_inverse=True)
        logits = self.model(ids, cache=memory, logits_to_keep=needed).logits
        return logits[torch.arange(len(ids))[:, None], places]

    def _padded(self, rows: list[Any]) -> Any:
        import torch

        longest = max(map(len, rows))
        padded = [[*row, *[0] * (longest - len(row))] for row in rows]
        return torch.tensor(padded, device=self.model.device)


def on_a_fixed_day(template: str) -> str:
    """A chat template may tell the model the date, and a mark must be the same on every day."""
    return TODAY.sub(lambda call: repr(DAY.strftime(call[1])), template)


def is_start(short: Tokens, long: Tokens) -> bool:
    return len(short) < len(long) and long[: len(short)] == short


def whole_chances(every: set[Tokens], leads: list[Tokens], chances: NDArray) -> dict[Tokens, float]:
    """Return the chance of each sequence, less that of those it starts: 1 is not 10."""
    found: dict[Tokens, float] = {}
    for ids in sorted(every, key=len, reverse=True):
        lead = next(at for at, lead in enumerate(leads) if lead[: len(ids) - 1] == ids[:-1])
        starts_so = float(np.prod(chances[lead, range(len(ids)), ids]))
        found[ids] = max(starts_so - sum(found[b] for b in found if is_start(ids, b)), 0)
    return found


local_model = cache(LocalModel)
