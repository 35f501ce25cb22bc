"""Ask a server that speaks OpenAI's chat protocol, whichever of its settings it accepts."""

import ipaddress
import math
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.util import Retry

from fsaes.models.runtime.reply import Keep, Reply

AT_ONCE, SHORT_REPLY, LONG_REPLY, MARK_WITHIN = 4, 120, 8000, 16  # requests; tokens
PATIENCE = Retry(
    connect=1, read=False, status=6, allowed_methods=None, status_forcelist=[429, 500, 502, 503],
    backoff_factor=1, raise_on_status=False,
)  # fmt: skip
# Each setting, under the word that a server uses when it refuses that one.
WANTED: dict[str, dict[str, Any]] = {
    "logprobs": {"logprobs": True, "top_logprobs": 5},
    "temperature": {"temperature": 0},
    "reasoning": {"reasoning_effort": "none"},  # Ollama's models think unless they are told not to
    "chat_template_kwargs": {"chat_template_kwargs": {"enable_thinking": False}},  # and vLLM's
    "max_tokens": {"max_tokens": SHORT_REPLY},
}
REFUSED, FOR_GOOD = [400, 403, 422], [401, 402, 404, 429]
ABOUT_THE_ANSWER = re.compile(r"context|too long|content.(filter|policy|management)", re.IGNORECASE)
THOUGHT = re.compile(r"(?s)^\s*<think>(?:.*?</think>|.*)|^.*?</think>")


def checked(address: str) -> str:
    if not re.match(r"https?://[\w\[]", address) or not urlsplit(address).hostname:
        raise ValueError(f"The judge's address must start with http:// or https://: {address!r}.")
    # Libraries disagree on which host such an address names, so the wrong one could be trusted.
    if re.search(r"[@\\\s]", address):
        raise ValueError("The judge's address cannot hold a password, a space or a backslash.")
    return address


def is_on_this_computer(address: str) -> bool:
    host = urlsplit(checked(address)).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def credentials(address: str, api_key: str | None) -> dict[str, str]:
    """Return the headers to send. What the environment holds for OpenAI goes only to OpenAI."""
    parts, headers = urlsplit(checked(address)), {}
    key = api_key or os.environ.get("FSAES_JUDGE_KEY")
    if (parts.scheme, parts.netloc.lower()) == ("https", "api.openai.com"):
        key = api_key or os.environ.get("OPENAI_API_KEY") or key
        names = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
        headers = {title: os.environ[name] for title, name in names.items() if name in os.environ}
    return headers | ({"Authorization": f"Bearer {key.strip()}"} if key else {})


def without_refused(settings: dict[str, Any], complaint: str) -> dict[str, Any]:
    """Drop the settings that a complaint names, or all if it names none."""
    named = [word for word in WANTED if word in complaint.lower()]
    dropped = {name for word in named or WANTED for name in WANTED[word]}
    kept = {name: value for name, value in settings.items() if name not in dropped}
    if "max_completion_tokens" in complaint and "max_tokens" in settings:
        kept["max_completion_tokens"] = LONG_REPLY  # its thinking counts too
    return kept


def reply_of(choice: dict[str, Any]) -> Reply:
    if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
        return Reply(problem="it refused.")
    text = THOUGHT.sub("", choice["message"].get("content") or "").strip()
    pieces = (choice.get("logprobs") or {}).get("content") or []
    # The tokens may include the model's thinking, which comes before its reply.
    start = "".join(piece["token"] for piece in pieces).rfind(text)
    tokens, end = [], 0
    for piece in pieces if text and start >= 0 else []:
        end += len(piece["token"])
        chances: dict[str, float] = defaultdict(float)
        for other in piece.get("top_logprobs") or []:
            if other.get("logprob") is not None:
                chances[other["token"].strip().lower()] += math.exp(other["logprob"])
        if end > start:
            is_whole = piece.get("logprob") is not None
            tokens.append((piece["token"][start - end :], dict(chances) if is_whole else {}))
    return Reply(text, tokens[:MARK_WITHIN])


def words_of(response: requests.Response) -> str:
    said = response.text
    with suppress(ValueError, LookupError, TypeError):
        said = str(response.json()["error"]["message"])
    return "".join(filter(str.isprintable, " ".join(said.split())))[:300]


class Refusal(Exception):
    """It holds a server's status and its words."""


class Server:
    def __init__(self, address: str, model: str, api_key: str | None, timeout: float) -> None:
        self.address, self.model, self.timeout = address, model, timeout
        self.headers = credentials(address, api_key)
        self.settings = {name: value for each in WANTED.values() for name, value in each.items()}

    def ask(self, prompts: list[str], _labels: list[str], keep: Keep) -> None:
        """The first goes alone. It shows which settings are refused, or that the key is wrong."""

        def ask_one(prompt: str, is_first: bool = False) -> None:
            reply = self._reply(prompt, is_first)
            with one_at_a_time:
                keep(prompt, reply)

        one_at_a_time, pool = Lock(), ThreadPoolExecutor(AT_ONCE)
        try:
            pool.submit(ask_one, prompts[0], is_first=True).result()
            list(pool.map(ask_one, prompts[1:]))
        finally:
            pool.shutdown(cancel_futures=True)  # those under way are paid for, so they are kept

    def _reply(self, prompt: str, is_first: bool) -> Reply:
        must_stop = is_first
        try:
            was_short = self.settings.get("max_tokens") == SHORT_REPLY
            reply = reply_of(choice := self._accepted(prompt).json()["choices"][0])
            is_cut_off = choice.get("finish_reason") == "length" and not reply.text
            if is_cut_off and was_short and "max_tokens" in self.settings:
                self.settings = self.settings | {"max_tokens": LONG_REPLY}  # it had to think first
                return self._reply(prompt, is_first)
            return reply
        except requests.ReadTimeout:
            problem = f"no reply came within {self.timeout:g} seconds."
        except Refusal as refusal:
            status, words = refusal.args
            problem = f"the server said {status}: {words}"
            if status == 400 and ABOUT_THE_ANSWER.search(words):
                return Reply(problem=problem)
            must_stop = is_first or status in FOR_GOOD
        except requests.ConnectionError:
            problem, must_stop = "it could not be reached.", True
        except (requests.RequestException, ValueError, LookupError, TypeError, AttributeError):
            problem = "what came back was no chat reply. Most addresses end in /v1."
        if must_stop:
            raise OSError(f"The judge at {self.address} failed: {problem}")
        return Reply(problem=problem, may_pass=True)

    def _accepted(self, prompt: str) -> requests.Response:
        """Ask, with fewer settings after each refusal. A refused request costs nothing."""
        settings = first = self.settings
        while (response := self._post(prompt, settings)).status_code in REFUSED:
            fewer = without_refused(settings, words := words_of(response))
            if fewer == settings or ABOUT_THE_ANSWER.search(words):
                break
            settings = fewer
        if response.status_code != 200:
            raise Refusal(response.status_code, words_of(response))
        if settings != first:
            self.settings = settings
        return response

    def _post(self, prompt: str, settings: dict[str, Any]) -> requests.Response:
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}], **settings}
        with requests.Session() as session:
            session.trust_env = not is_on_this_computer(self.address)  # else a proxy might get it
            for scheme in ["http://", "https://"]:
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=PATIENCE))
            return session.post(
                f"{self.address.rstrip('/')}/chat/completions", json=body, headers=self.headers,
                auth=lambda request: request,  # and not a password from .netrc
                timeout=self.timeout, allow_redirects=False,
            )  # fmt: skip
