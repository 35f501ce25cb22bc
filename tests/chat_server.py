"""A chat server on loopback, which replies as a test tells it to."""

import json
import math
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from inspect import isgenerator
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
def serving(respond, listings=None, tls=None):
    """Give the address, and a list that gains each request, with its `prompt` and `headers`.

    `listings` has the JSON to be got from each path. A body that is a generator is sent in pieces.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = (listings or {}).get(self.path)
            self.send(*(complaint(404, "Not found") if found is None else (200, found)))

        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked |= {"prompt": asked["messages"][0]["content"], "headers": dict(self.headers)}
            asked["path"] = self.path
            requests.append(asked)
            if (response := respond(asked)) is not None:
                with suppress(ConnectionError):  # the client has stopped waiting
                    self.send(*response)

        def send(self, status, body, *headers):
            self.send_response(status)
            for name, value in [("Content-Type", "application/json"), *headers]:
                self.send_header(name, value)
            self.end_headers()
            for piece in body if isgenerator(body) else [body]:
                self.wfile.write((piece if isinstance(piece, str) else json.dumps(piece)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
