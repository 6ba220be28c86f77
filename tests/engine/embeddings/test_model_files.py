"""Tests of the model download against a local mock of the Hugging Face hub."""

import hashlib
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pressmark.embeddings.model_files import DEFAULT_MODEL_REPOSITORY, DEFAULT_MODEL_REVISION

pytest.importorskip("huggingface_hub")

# huggingface_hub is imported first, as it would be by a program that also uses it for other purposes.
DOWNLOAD_SCRIPT = """
import huggingface_hub.constants
from pressmark.embeddings.model_files import download_model, find_model
assert download_model() == find_model().tokenizer.parent
"""


class MockHubHandler(BaseHTTPRequestHandler):
    """Serves every path as a file whose content is that path, and records the requests."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers))
        self.send_response(200)
        self.send_header("X-Repo-Commit", DEFAULT_MODEL_REVISION)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())


@pytest.fixture
def mock_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), MockHubHandler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_download_requests_only_the_pinned_files_without_token_or_telemetry(mock_hub, tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if not re.search("^HF_|HUGGING|TELEMETRY|DO_NOT_TRACK", name)
    } | {
        "HF_ENDPOINT": f"http://127.0.0.1:{mock_hub.server_port}",
        "HF_HOME": str(tmp_path),
        "HF_TOKEN": "placeholder",
        "no_proxy": "127.0.0.1",
    }
    subprocess.run([sys.executable, "-c", DOWNLOAD_SCRIPT], env=environment, check=True, timeout=120)

    assert re.fullmatch("[0-9a-f]{40}", DEFAULT_MODEL_REVISION)
    prefix = f"/{DEFAULT_MODEL_REPOSITORY}/resolve/{DEFAULT_MODEL_REVISION}/"
    assert {path for path, _ in mock_hub.requests} == {prefix + "tokenizer.json", prefix + "onnx/model_quantized.onnx"}
    for _, headers in mock_hub.requests:
        assert "Authorization" not in headers
        assert not re.search("agent/|torch/", headers["User-Agent"])
