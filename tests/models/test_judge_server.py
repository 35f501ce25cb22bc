"""A judge on a server. The complaints are worded as those servers word them."""

import socket
import subprocess
import sys
import time
from threading import Barrier, Event

import numpy as np
import pytest
from chat_server import complaint, reply, serving

from fsaes import Judge
from fsaes.models.runtime import chat

SCALE, SMOL = [0, 1, 2, 3], "HuggingFaceTB/SmolLM2-135M-Instruct"


def judge_at(address, **options):
    return Judge(
        "Why?", "Because.", "any", address, prompt="{answer}", **{"scale": SCALE} | options
    )


@pytest.fixture(autouse=True)
def no_keys_and_no_waiting(monkeypatch):
    for name in ["OPENAI_API_KEY", "FSAES_JUDGE_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(chat, "PATIENCE", chat.PATIENCE.new(backoff_factor=0.001))


@pytest.mark.parametrize(("scale", "said", "mark", "reason"), [
    (SCALE, reply("2\nSay why.", {"2": 0.6, " 2": 0.15, "3": 0.25}), 2.25, "Say why."),
    (SCALE, reply("**Mark:** 2", {"2": 0.5, "1": 0.5, "the": None}), 1.5, ""),
    (SCALE, reply("2", {"2": None, "3": 0.2}), 2, ""),
    (SCALE, reply("<think>3? No.</think>\n1", {"1": 0.5, "0": 0.5}), 0.5, ""),
    (SCALE, reply("2.5", {"2": 0.5, "0": 0.5}), 2.5, ""),
    (SCALE, reply("0"), 0, ""),
    (SCALE, reply("2/3 - one point is missing."), 2, "one point is missing."),
    (SCALE, reply('```json\n{"mark": 3, "reason": "All \\"three\\"."}\n```'), 3, 'All "three".'),
    (SCALE, reply("1. It names vapour.\n2. It cools.\nScore: 3"), 3, ""),
    (SCALE, reply("2 points are missing"), np.nan, ""),
    (SCALE, reply("2/10"), np.nan, ""),
    (SCALE, reply("7"), np.nan, ""),
    (SCALE, reply("<think>It is 3."), np.nan, ""),
    (SCALE, reply(None, refusal="I cannot."), np.nan, ""),
    ([-1, 0, 1], reply("-1\nNo."), -1, "No."),
    (range(11), reply("1", {"1": 0.5, "9": 0.5}), 1, ""),
    (range(11), reply("10\nGood."), 10, "Good."),
    (None, reply("**Yes**", {"Yes": 0.6, " yes": 0.15, "No": 0.25}), 0.75, ""),
    (None, reply("no, it is not"), 0, "it is not"),
    (None, reply("Nothing is clear"), np.nan, ""),
])  # fmt: skip
def test_a_mark_is_read_from_probabilities_or_else_from_words(scale, said, mark, reason):
    with serving(lambda _: said) as (address, _):
        (verdict,) = judge_at(address, scale=scale).verdicts(["Wet."])
    assert verdict[:2] == (pytest.approx(mark, nan_ok=True), reason)
    assert bool(verdict.problem) == np.isnan(mark)


def test_a_later_failure_is_missing_and_is_tried_again_only_if_it_may_pass():
    over = Event()
    replies = {
        "fine": reply("3"), "broken": (200, "<html>"), "none": (200, {"choices": []}),
        "down": complaint(500, "Oops"), "long": complaint(400, "maximum context length is 10"),
    }  # fmt: skip

    def respond(asked):
        return replies.get(asked["prompt"]) or (over.wait() and None)

    with serving(respond) as (address, requests):
        judge = judge_at(address, timeout=2)
        with pytest.warns(UserWarning, match="no opinion on 5 of"):
            marks = judge([*replies, "slow"])
        over.set()
        np.testing.assert_equal(marks, [3, *[np.nan] * 5])
        requests.clear()
        replies |= dict.fromkeys([*replies, "slow"], reply("1"))
        again = [each.mark for each in judge.verdicts(list(replies))]
    np.testing.assert_equal(again, [3, 1, 1, 1, np.nan, 1])


@pytest.mark.parametrize("said", [
    complaint(401, "Incorrect API key provided"), complaint(404, "model 'any' not found"),
    complaint(400, "invalid model ID"), complaint(429, "You exceeded your current quota"),
])  # fmt: skip
def test_a_wrong_key_or_model_stops_at_the_first_answer_in_the_servers_words(said):
    with serving(lambda _: said) as (address, requests), pytest.raises(OSError) as error:
        judge_at(address)(["one", "two", "three"])
    assert said[1]["error"]["message"] in str(error.value)
    assert {each["prompt"] for each in requests} == {"one"}


def reasoning_at_openai(asked):
    refusals = {
        "chat_template_kwargs": (400, "Unknown parameter: 'chat_template_kwargs'."),
        "max_tokens": (400, "Unsupported parameter: 'max_tokens' is not supported with this "
                       "model. Use 'max_completion_tokens' instead."),
        "temperature": (400, "Unsupported value: 'temperature' does not support 0."),
        "reasoning_effort": (400, "Unsupported value: 'reasoning_effort' does not support 'none'."),
        "logprobs": (403, "You are not allowed to request logprobs from this model"),
    }  # fmt: skip
    refused = [complaint(*refusals[name]) for name in refusals if name in asked]
    return refused[0] if refused else reply("2" * (asked["max_completion_tokens"] > 1000))


def thinks_unless_told(asked):
    return reply("2") if asked.get("reasoning_effort") == "none" else reply("", finish="length")


def always_thinks(asked):
    if "reasoning_effort" in asked:
        return complaint(400, "invalid reasoning value: 'none'")
    return reply("2") if asked["max_tokens"] > 1000 else reply("", finish="length")


def refuses_without_a_word(asked):
    return (422, "{}") if "logprobs" in asked else reply("2")


@pytest.mark.parametrize(
    "respond", [reasoning_at_openai, thinks_unless_told, always_thinks, refuses_without_a_word]
)
def test_what_a_server_refuses_is_found_once_and_left_out(respond):
    with serving(respond) as (address, requests):
        assert judge_at(address)(["one", "two", "three"]).tolist() == [2, 2, 2]
    assert sorted(each["prompt"] for each in requests if each["prompt"] != "one") == [
        "three",
        "two",
    ]


def test_requests_go_several_at_a_time_and_wait_when_told_to():
    together, refused = Barrier(chat.AT_ONCE, timeout=60), []

    def respond(asked):
        if asked["prompt"] == "first" and len(refused) < 3:
            refused.append(asked)
            return *complaint(429, "Slow down"), ("Retry-After", "0")
        return reply("1" if asked["prompt"] == "first" else str(together.wait()))

    with serving(respond) as (address, _):
        first, *others = judge_at(address)(["first", "a", "b", "c", "d"])
    assert first == 1 and sorted(others) == SCALE


def test_openais_key_and_organisation_go_to_openai_alone(monkeypatch):
    for name in ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]:
        monkeypatch.setenv(name, "secret")
    assert len(chat.credentials("https://api.openai.com/v1", None)) == 3
    for other in ["http://api.openai.com/v1", "https://api.openai.com.example/v1"]:
        assert chat.credentials(other, None) == {}
    with serving(lambda _: reply("1")) as (address, requests):
        judge_at(address)(["one"])
        monkeypatch.setenv("FSAES_JUDGE_KEY", "ours")
        judge_at(address)(["one"])
        judge_at(address, api_key="given")(["one"])
    keys = [each["headers"].get("Authorization") for each in requests]
    assert keys == [None, "Bearer ours", "Bearer given"] and "secret" not in str(requests)


def test_answers_follow_no_redirect_and_no_proxy_from_this_computer(monkeypatch):
    with serving(lambda _: reply("1")) as (elsewhere, leaked):
        monkeypatch.setenv("http_proxy", elsewhere.removesuffix("/v1"))
        for name in ["no_proxy", "NO_PROXY"]:
            monkeypatch.delenv(name, raising=False)
        moved = 307, "{}", ("Location", f"{elsewhere}/chat/completions")
        with serving(lambda _: moved) as (address, _), pytest.raises(OSError, match="307"):
            judge_at(address)(["one"])
    assert leaked == []


@pytest.mark.parametrize("address", ["", "localhost", "http://", "http://127.0.0.1@127.0.0.2/v1"])
def test_nothing_is_sent_without_a_plain_whole_address(address):
    with pytest.raises(ValueError, match="address"):
        judge_at(address)(["Green."])


@pytest.mark.slow
def test_a_real_server_gives_the_verdicts_of_the_same_model_run_here():
    asked = {"prompt": "Is {answer} a colour? Answer with one word, Yes or No.", "device": "cpu"}
    texts = ["green", "a bicycle", "red", "seven"]
    here = Judge("", None, SMOL, **asked)(texts)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = (
        f"-m transformers.cli.transformers serve --host 127.0.0.1 --port {port} --dtype float32"
    )
    with subprocess.Popen([sys.executable, *command.split()]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            there = Judge("", None, SMOL, f"http://127.0.0.1:{port}/v1", timeout=240, **asked)(
                texts
            )
        finally:
            server.terminate()
    assert np.isfinite(there).all() and (there > 0.5).tolist() == (here > 0.5).tolist()
