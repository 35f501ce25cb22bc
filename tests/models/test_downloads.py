"""A model that cannot be had ends the command in one line. Every server here is on loopback."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants
from transformers import AutoModel

from fsaes.models.encoders import get_encoder
from fsaes.models.hub import MINILM, MINILM_ONNX, REVISIONS, pretrained

# The hub would wait between its retries.
COMMAND = """
import sys, time
time.sleep = lambda seconds: None
from fsaes.cli import main
sys.exit(main("score class.csv --out out.csv".split()))
"""


class Trouble(BaseHTTPRequestHandler):
    """As a proxy it wants a password, and as a hub it breaks off every file."""

    def do_CONNECT(self):
        self.send_error(407)

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", "90000")
        self.send_header("ETag", '"abc"')
        self.send_header("X-Repo-Commit", REVISIONS[MINILM_ONNX])
        self.end_headers()

    do_GET = do_HEAD

    def log_message(self, *args):
        pass


@pytest.fixture
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), Trouble) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def complaint(folder, **settings):
    (folder / "class.csv").write_text("text,score\nIt leaks.,0\nIt condenses.,1\nIt is wet.,\n")
    environment = {name: value for name, value in os.environ.items() if "PROXY" not in name.upper()}
    environment |= {"HF_HUB_CACHE": str(folder / "hub"), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", COMMAND], cwd=folder, env=environment | settings, text=True,
        capture_output=True,
    )  # fmt: skip
    assert done.returncode == 1 and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"HF_ENDPOINT": "https://{}", "HTTPS_PROXY": "http://{}"}, "407"),
        ({"HF_ENDPOINT": "https://{}", "ALL_PROXY": "socks5://{}"}, "SOCKS"),
        ({"HF_ENDPOINT": "http://{}"}, "complete"),
    ],
    ids=["password", "socks", "breaking"],
)
def test_a_download_that_fails(settings, cause, address, tmp_path):
    said = complaint(tmp_path, **{name: value.format(address) for name, value in settings.items()})
    assert cause in said and "proxy in HTTPS_PROXY" in said


def test_a_truncated_onnx_file(tmp_path):
    get_encoder(MINILM, "auto")
    name = f"models--{MINILM_ONNX.replace('/', '--')}"
    shutil.copytree(
        Path(constants.HF_HUB_CACHE, name, "snapshots"), tmp_path / "hub" / name / "snapshots"
    )
    for weights in tmp_path.rglob("model.onnx"):
        os.truncate(weights, 5000)
    said = complaint(tmp_path, HF_HUB_OFFLINE="1")
    assert f"Delete {tmp_path / 'hub' / name}" in said


def test_a_model_fetches_no_code_for_its_layers(monkeypatch):
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    assert not pretrained(AutoModel.from_pretrained, MINILM).train().use_kernels


def test_truncated_pytorch_weights(tmp_path):
    pretrained(AutoModel.from_pretrained, MINILM).save_pretrained(tmp_path)
    os.truncate(tmp_path / "model.safetensors", 5000)
    with pytest.raises(ValueError, match="is damaged"):
        pretrained(AutoModel.from_pretrained, str(tmp_path))
