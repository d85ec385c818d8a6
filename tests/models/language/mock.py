"""An OpenAI-compatible endpoint on loopback, whose answers the test decides."""

import base64
import io
import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image


@dataclass
class Answer:
    text: str | None = ""
    finish_reason: str = "stop"
    refusal: str | None = None
    status: int = 200
    body: bytes | None = None  # Sent in place of a chat completion.
    headers: dict = field(default_factory=dict)
    delay_s: float = 0.0
    pause_between_bytes_s: float = 0.0

    def encode(self):
        message = {"role": "assistant", "content": self.text, "refusal": self.refusal}
        completion = {"choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}]}
        return json.dumps(completion).encode() if self.body is None else self.body


@dataclass
class Request:
    headers: dict
    body: dict

    def _parts(self, kind):
        for message in self.body["messages"]:
            content = message["content"]
            parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
            yield from (part[kind] for part in parts if part["type"] == kind)

    @property
    def text(self):
        return "\n".join(self._parts("text"))

    @property
    def pictures(self):
        files = [base64.b64decode(part["url"].partition(",")[2]) for part in self._parts("image_url")]
        return [np.asarray(Image.open(io.BytesIO(file))) for file in files]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Answer(body=json.dumps({"data": [{"id": name} for name in self.server.models]}).encode()))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request({name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        answer = self.server.answer(request) if callable(self.server.answer) else self.server.answer
        if not isinstance(answer, Answer):
            answer = Answer(answer if isinstance(answer, str) else json.dumps(answer))
        self._send(answer)

    def _send(self, answer):
        self.server.closing.wait(answer.delay_s)
        body = answer.encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            while body and answer.pause_between_bytes_s:
                self.server.closing.wait(answer.pause_between_bytes_s)
                body = body[self.wfile.write(body[:1]) :]
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def mock_endpoint(answer, models=("mock",)):
    """Yields a server with `url`, `requests` and `answer`, which may be changed.

    `answer` is a text, data to send as JSON, an Answer, or a function from a Request to one of those.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.models, server.requests, server.closing = answer, models, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def dead_endpoint():
    """Yields the address of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"
