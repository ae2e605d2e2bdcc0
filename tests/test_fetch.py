"""Downloads, from a server on loopback only."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import refused

import slrlsf_cli as slr
from slrlsf_cli.formats import downloads

BODY = b"@relation invented\n"


@pytest.fixture
def server(here, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests.append(self.path)
            self.send_response(404 if self.path.startswith("/missing") else 200)
            self.send_header("Content-Length", str(len(BODY) + 99 * self.path.startswith("/broken")))
            self.end_headers()
            self.wfile.write(BODY)

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as own:
        own.requests, own.url = [], f"http://127.0.0.1:{own.server_port}"
        threading.Thread(target=own.serve_forever, args=[0.01], daemon=True).start()
        yield own
        own.shutdown()


def test_a_set_is_verified_cached_and_never_written_over_other_content(server, monkeypatch):
    monkeypatch.setattr(downloads, "registry", lambda: {"toy": {"toy/toy.arff": hashlib.sha256(BODY).hexdigest()}})
    for _ in range(2):
        (path,) = downloads.fetch("toy", "out", base_url=server.url, cache="cache")
        assert (path, path.read_bytes()) == (Path("out/toy.arff"), BODY)
    assert server.requests == ["/toy/toy.arff"]
    path.write_text("mine")
    with pytest.raises(slr.InputError, match="already exists"):
        downloads.fetch("toy", "out", base_url=server.url, cache="cache")


@pytest.mark.parametrize(("path", "reason"), [("wrong", "digest"), ("broken", "download failed"), ("missing", "404")])
def test_a_failed_download_leaves_nothing(server, path, reason):
    assert reason in refused("fetch", "birds", "--base-url", f"{server.url}/{path}", "--cache", "cache", "-o", "out")
    assert not [file for file in Path("cache").rglob("*") if file.is_file()]
    assert not Path("out").exists()


def test_an_unknown_name_lists_the_sets(server):
    assert "birds, yeast" in refused("fetch", "dodos", "--base-url", server.url)
    assert not server.requests
