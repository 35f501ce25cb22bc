"""A judge on a server. The complaints are worded as those servers word them."""

import shutil
import socket
import ssl
import subprocess
import sys
import time
from hashlib import sha256
from threading import Barrier, Event, Lock

import numpy as np
import pytest
from chat_server import complaint, reply, serving

from fsaes import FewShotScorer, Judge
from fsaes.evaluation.protocols import compare
from fsaes.models.runtime import server as servers
from fsaes.models.runtime.address import credentials
from fsaes.models.runtime.reply import Reply

SCALE, SMOL = [0, 1, 2, 3], "HuggingFaceTB/SmolLM2-135M-Instruct"


def judge_at(address, **options):
    return Judge(
        "Why?", "Because.", "any", address, prompt="{answer}", **{"scale": SCALE} | options
    )


@pytest.fixture(autouse=True)
def no_keys_and_no_waiting(monkeypatch):
    for name in ["OPENAI_API_KEY", "FSAES_JUDGE_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.0001)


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


def test_a_later_failure_is_missing_and_is_asked_again():
    over = Event()
    replies = {
        "fine": reply("3"), "broken": (200, "<html>"), "none": (200, {"choices": []}),
        "down": complaint(500, "Oops"), "long": complaint(400, "maximum context length is 10"),
    }  # fmt: skip

    def respond(asked):
        return replies.get(asked["prompt"]) or (over.wait() and None)

    with serving(respond) as (address, requests):
        judge = judge_at(address, timeout=1)
        with pytest.warns(UserWarning, match="no opinion on 5 of"):
            marks = judge([*replies, "slow"])
        over.set()
        np.testing.assert_equal(marks, [3, *[np.nan] * 5])
        requests.clear()
        replies |= dict.fromkeys([*replies, "slow"], reply("1"))
        again = [each.mark for each in judge.verdicts(list(replies))]
    np.testing.assert_equal(again, [3, 1, 1, 1, 1, 1])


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
    together, refused = Barrier(servers.AT_ONCE, timeout=60), []

    def respond(asked):
        if asked["prompt"] == "first" and len(refused) < 3:
            refused.append(asked)
            return *complaint(429, "Slow down"), ("Retry-After", "0")
        return reply("1" if asked["prompt"] == "first" else str(together.wait()))

    with serving(respond) as (address, _):
        first, *others = judge_at(address)(["first", "a", "b", "c", "d"])
    assert first == 1 and sorted(others) == SCALE


def test_openais_key_and_organisation_go_to_openai_alone(monkeypatch):
    """These are all the variables from which the package makes a request."""
    for name in ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET", "BASE_URL"]:
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    custom = ["Authorization", "X-Gateway-Key", "User-Agent", "Accept", "Content-Type", "Host"]
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: secret" for name in custom))
    assert len(credentials("https://api.openai.com/v1", None)) == 3
    for other in ["http://api.openai.com/v1", "https://api.openai.com.example/v1"]:
        assert credentials(other, None) == {}
    with serving(lambda _: reply("1")) as (address, requests):
        judge_at(address)(["one"])
        monkeypatch.setenv("FSAES_JUDGE_KEY", "ours")
        judge_at(address)(["one"])
        judge_at(address, api_key="given")(["one"])
    keys = [each["headers"].get("Authorization") for each in requests]
    assert keys == [None, "Bearer ours", "Bearer given"] and "secret" not in str(requests)


def test_no_message_shows_a_key():
    with serving(lambda asked: complaint(401, asked["headers"]["Authorization"])) as (address, _):
        for key in ["a-long-secret", "a-long\nsecret"]:
            with pytest.raises((OSError, ValueError)) as error:
                judge_at(f"{address}?key=secret", api_key=key)(["one"])
            assert "key" in str(error.value) and "secret" not in str(error.value)


def test_answers_follow_no_redirect_and_no_proxy_from_this_computer(monkeypatch):
    with serving(lambda _: reply("1")) as (elsewhere, leaked):
        monkeypatch.setenv("http_proxy", elsewhere.removesuffix("/v1"))
        for name in ["no_proxy", "NO_PROXY"]:
            monkeypatch.delenv(name, raising=False)
        moved = 307, "{}", ("Location", f"{elsewhere}/chat/completions")
        with serving(lambda _: moved) as (address, _), pytest.raises(OSError, match="307"):
            judge_at(address)(["one"])
    assert leaked == []


@pytest.mark.parametrize("address", [
    "", "localhost", "http://", "http://127.0.0.1@127.0.0.2/v1", "http://127.0.0.1:port/v1"
])  # fmt: skip
def test_nothing_is_sent_without_a_plain_whole_address(address):
    with pytest.raises(ValueError, match="address"):
        judge_at(address)(["Green."])


def test_a_structured_reply_is_asked_for_and_weighed_by_its_marks_token():
    said = reply('{"mark": "2", "reason": "Say why."}', {"2": 0.75, "3": 0.25})
    with serving(lambda _: said) as (address, requests):
        assert judge_at(address, reasons=True).verdicts(["one"]) == [(2.25, "Say why.", "")]
    schema = requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["mark"]["enum"] == ["0", "1", "2", "3"]
    assert schema["required"] == ["mark", "reason"]


@pytest.mark.parametrize(("setting", "refusal"), [
    ("response_format", complaint(400, "This response_format type is unavailable now")),
    ("response_format", complaint(500, "Failed to parse grammar")),
    ("response_format", complaint(400, "Bad request")),
    ("chat_template_kwargs", (400, [{"error": {
        "message": 'Invalid JSON payload received. Unknown name "chat_template_kwargs".'}}])),
])  # fmt: skip
def test_a_refused_setting_does_not_cost_the_others(setting, refusal):
    with serving(lambda asked: refusal if setting in asked else reply("2")) as (address, requests):
        assert judge_at(address)(["one", "two"]).tolist() == [2, 2]
    assert {"logprobs", "temperature", "response_format"} - {setting} <= set(requests[-1])


@pytest.mark.parametrize("first", [
    reply("1\nYou should say wh", finish="length"), reply('{"mark": "1', finish="MAX_TOKENS"),
    (200, {"error": {"code": 429, "message": "Try later"}}), (200, {"error": "Rate limited"}),
    (200, {"choices": [{"error": {"code": 502}, "message": {"content": "1"}}]}),
    complaint(408, "Timeout"), complaint(504, "It took too long"), complaint(529, "Overloaded"),
    None,
])  # fmt: skip
def test_a_reply_that_is_cut_off_or_delayed_is_asked_for_again(first):
    with serving(lambda _: reply("2\nWhole.") if requests[1:] else first) as (address, requests):
        assert judge_at(address).verdicts(["one"]) == [(2, "Whole.", "")]


def test_content_may_be_a_list_of_parts():
    parts = [{"type": "thinking", "thinking": "Mark: 0"}, {"type": "text", "text": "2\nWhole."}]
    with serving(lambda _: reply(parts)) as (address, _):
        assert judge_at(address).verdicts(["one"]) == [(2, "Whole.", "")]


@pytest.mark.parametrize("blocked", [
    complaint(403, "This model requires moderation. Your input was flagged"),
    complaint(400, "Content Exists Risk"), complaint(413, "Too much"),
    (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}]}),
    (200, {"choices": []}), reply(""), reply("I would rather not."), reply("2", finish="length"),
    complaint(400, "request (2431 tokens) exceeds the available context size (2048 tokens)"),
    complaint(500, "Context size has been exceeded."), complaint(500, "Internal error"),
])  # fmt: skip
def test_a_first_answer_that_fails_alone_has_no_opinion_and_is_not_kept(blocked):
    with serving(lambda a: blocked if a["prompt"] == "war" else reply("2")) as (address, requests):
        judge = judge_at(address)
        for _ in range(2):  # the second time, it is the only one that is asked
            marks = [each.mark for each in judge.verdicts(["war", "two", "three"])]
            np.testing.assert_equal(marks, [np.nan, 2, 2])
    others = [each for each in requests if each["prompt"] != "war"]
    assert len(others) == len(judge.replies) == 2
    assert all("response_format" in each and each["max_tokens"] == 120 for each in others)


@pytest.mark.parametrize("tail", ["", "/", "/chat/completions"])
def test_a_query_in_the_address_follows_the_whole_path(tail):
    with serving(lambda _: reply("2")) as (address, requests):
        judge_at(f"{address}{tail}?api-version=2024-10-21")(["one"])
    assert requests[0]["path"] == "/v1/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(("needed", "limit"), [(400, 7800), (600, 1000), (3000, 4000), (5, 100)])
@pytest.mark.parametrize("refusal", [
    complaint(413, "Request too large on tokens per minute (TPM)"),
    complaint(429, "Request too large for any on tokens per min (TPM)"),
    complaint(400, "This model's maximum context length is 4096 tokens. However, you requested"),
    complaint(400, "`max_tokens` must be less than or equal to `4096`"),
])  # fmt: skip
def test_room_is_found_between_what_a_model_needs_and_a_server_allows(needed, limit, refusal):
    def respond(asked):
        if asked["max_tokens"] > limit:
            return refusal
        return reply("2") if asked["max_tokens"] >= needed else reply("", finish="length")

    with serving(respond) as (address, requests):
        assert judge_at(address)(["one", "two"]).tolist() == [2, 2]
    assert [each["prompt"] for each in requests].count("two") == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="makes its certificate with openssl")
def test_a_bad_certificate_is_named_at_once(tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls, greetings = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    tls.sni_callback = lambda *_: greetings.append("hello")
    with (
        serving(lambda _: reply("2"), tls=tls) as (address, requests),
        pytest.raises(OSError, match="certificate is not trusted"),
    ):
        judge_at(address)(["one", "two"])
    assert len(greetings) == 1 and not requests


@pytest.mark.parametrize("status", [429, 503])
def test_a_wait_of_a_day_is_told_and_not_sat_out(status):
    said = *complaint(status, "Come back tomorrow."), ("Retry-After", "86400")
    with serving(lambda _: said) as (address, requests), pytest.raises(OSError, match="86400 sec"):
        judge_at(address)(["one", "two"])
    assert len(requests) == 1


@pytest.mark.parametrize("sends_spaces", [False, True])
def test_a_server_that_hangs_is_reported_and_given_up(sends_spaces, monkeypatch, caplog):
    monkeypatch.setattr(servers, "QUIET_SECONDS", 0.05)
    over = Event()

    def spaces():
        while not over.wait(0.01):
            yield " "

    def respond(_):
        return (200, spaces()) if sends_spaces else over.wait(30) and None

    with serving(respond) as (address, requests):
        with pytest.raises(OSError, match=r"no reply came within 0\.3 seconds"):
            judge_at(address, timeout=0.3)(["one", "two", "three"])
        over.set()
    assert len(requests) == 1 and "Still waiting for the judge" in caplog.text


def test_a_server_that_goes_down_is_given_up_and_its_opinions_so_far_count():
    def respond(asked):
        return reply("2") if asked["prompt"] == "0" else complaint(503, "Down")

    with serving(respond) as (address, requests):
        first, *others = judge_at(address).verdicts(list(map(str, range(30))))
    assert first.mark == 2 and all("503: Down" in each.problem for each in others)
    assert len({each["prompt"] for each in requests}) < 12


def test_a_server_with_room_for_one_request_is_asked_one_at_a_time():
    """llama.cpp fails every request that is under way when their shared context is full."""
    together, alone = Barrier(servers.AT_ONCE, timeout=30), Lock()

    def respond(asked):
        if 1 <= requests.index(asked) <= 4 and sum(each == asked for each in requests) == 1:
            together.wait()
        elif alone.acquire(blocking=False):
            time.sleep(0.01)
            alone.release()
            return reply("2")
        return complaint(500, "Context size has been exceeded.")

    with serving(respond) as (address, requests):
        assert judge_at(address)(list("abcde")).tolist() == [2] * 5
    assert len(requests) == 5 + 4


@pytest.mark.parametrize(("used", "is_too_long", "mark"), [
    (100, False, 2), (400, False, 2), (524, True, np.nan), (270, True, np.nan), (600, False, np.nan)
])  # fmt: skip
def test_a_prompt_that_ollama_shortened_gives_no_opinion(used, is_too_long, mark):
    """Version 0.24 shortens it to the context, and later ones to half. A long reply does it too."""

    def respond(asked):
        if asked["path"] == "/api/chat" and asked["truncate"] is False and is_too_long:
            return 400, {"error": "the input length exceeds the context length"}
        usage = {"total_tokens": used}
        return 200, reply("2")[1] | {"system_fingerprint": "fp_ollama", "usage": usage}

    running = {"/api/ps": {"models": [{"name": "any:latest", "context_length": 512}]}}
    with serving(respond, running) as (address, _):
        (verdict,) = judge_at(address).verdicts(["one"])
    np.testing.assert_equal(verdict.mark, mark)
    assert ("OLLAMA_CONTEXT_LENGTH" in verdict.problem) == np.isnan(mark)


def test_an_earlier_releases_good_replies_are_found_and_its_failures_asked_again():
    earlier = {
        "good": Reply("1\nSay why."), "draft": Reply("<thought>Mark: 3</thought>0"),
        "failed": Reply(problem="the server said 400"), "empty": Reply(), "vague": Reply("Hm."),
    }  # fmt: skip
    with serving(lambda _: reply("2")) as (address, requests):
        replies = {}
        for prompt, kept in earlier.items():
            request = repr(["any", address, ["0", "1", "2", "3"], prompt])
            replies[sha256(request.encode()).hexdigest()] = kept
        assert judge_at(address, replies=replies)(list(earlier)).tolist() == [1, 0, 2, 2, 2]
    assert len(requests) == 3


@pytest.mark.parametrize("is_made_for_each_draw", [False, True])
def test_compare_pays_for_each_answer_once(answers, is_made_for_each_draw):
    table = answers.head(12)
    with serving(lambda asked: reply(str(len(asked["prompt"]) % 4))) as (address, requests):

        def make():
            return FewShotScorer(judge=judge_at(address))

        compare({"judged": make if is_made_for_each_draw else make()}, table, n_marks=5, draws=3)
    assert len(requests) == table["text"].nunique()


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
