"""A loopback server that takes Apprise's `json://` messages."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.messages.append((message["title"], message["message"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *message):
        pass


@pytest.fixture
def alerts(monkeypatch):
    """The (title, body) of each alert, from this process and from those that it starts."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.messages = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PHYSALIA_ALERT_URL", f"json://127.0.0.1:{server.server_port}")
        yield server.messages
        server.shutdown()
