"""A chat server on loopback, which replies as a test tells it to."""

import json
import math
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def reply(content, top=None, finish="stop", **more):
    """`top` has the probabilities of the first token, which is its first key."""
    tokens = [{"token": t, "logprob": p and math.log(p)} for t, p in (top or {}).items()]
    logprobs = None
    if top:
        before, _, after = content.rpartition(tokens[0]["token"])
        around = [{"token": text, "logprob": 0, "top_logprobs": []} for text in [before, after]]
        logprobs = {"content": [around[0], tokens[0] | {"top_logprobs": tokens}, around[1]]}
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"message": message, "logprobs": logprobs, "finish_reason": finish}]}


def complaint(status, message):
    return status, {"error": {"message": message}}


@contextmanager
def serving(respond):
    """Give the address, and a list that gains each request, with its `prompt` and `headers`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked |= {"prompt": asked["messages"][0]["content"], "headers": dict(self.headers)}
            requests.append(asked)
            if (response := respond(asked)) is None:
                return
            status, body, *headers = response
            self.send_response(status)
            for name, value in [("Content-Type", "application/json"), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
