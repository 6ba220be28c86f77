"""Tests `download-model` against a mock model hub on the loopback interface."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytest.importorskip("onnxruntime")


class MockHubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.headers)
        self.send_response(self.server.status)
        self.send_header("ETag", f'"{self.path.rpartition(".")[2]}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", "100000")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(100_000))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mock_hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), MockHubHandler) as server:
        server.requests, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        environment |= {"HF_TOKEN": "private", "NO_PROXY": "127.0.0.1"}
        server.run = lambda *arguments: subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True
        )
        yield server
        server.shutdown()


def test_download_reports_progress_and_sends_no_token(mock_hub):
    script = """
from pressmark import Progress
from pressmark.embeddings.model_files import *
fractions = []
download_model(Progress(lambda stage, fraction: fractions.append(fraction)))
print(fractions[0], fractions[-1], find_model().onnx_model.stat().st_size)
"""
    assert mock_hub.run("-c", script).stdout.split() == ["0.0", "1.0", "100000"]
    assert not any("Authorization" in request for request in mock_hub.requests)


def test_sort_never_downloads_and_failed_download_reports_error(mock_hub):
    result = mock_hub.run("-m", "pressmark_app", "sort", "--sample", "--meaning", "-o", "-")
    assert (result.returncode, mock_hub.requests) == (1, [])
    assert "pressmark download-model" in result.stderr
    mock_hub.status = 404
    result = mock_hub.run("-m", "pressmark_app", "download-model")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "could not be downloaded" in result.stderr
