"""A scripted OpenAI-compatible server on loopback, for tests and benchmarks."""

import hashlib
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: bool = False
    """Send blank lines until the client goes away."""


def patch_json(time=(0, 4), market=(0, 0), shift=-1, rationale="lower early prices"):
    edit = {"time": time, "occupancy": (0, 9), "market": market, "shift": shift}
    return json.dumps({"rationale": rationale, "edits": [edit]})


def completion(request, content, finish_reason="stop", **fields):
    usage = {"prompt_tokens": len(request.prompt) // 32 * 16 + 8, "completion_tokens": 50}
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Response({"model": "served-model", "choices": [choice], "usage": usage} | fields)


def failure(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def varied(request):
    """A valid patch that depends on the prompt alone, as at temperature 0."""
    a, b, c = hashlib.sha256(request.prompt.encode()).digest()[:3]
    edits = [
        {"time": [a % 10, 9], "occupancy": [0, b % 10], "market": [c % 3] * 2, "shift": -1},
        {"time": [0, 0], "occupancy": [9, 9], "market": [0, 0], "shift": -6},
        {"time": [0, 0], "occupancy": [9, 9], "market": [0, 0], "shift": 1 + a % 6},
    ]
    return completion(request, json.dumps({"rationale": "cheaper", "edits": edits}))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.lookups.append(Request(self.path, dict(self.headers), {}))
        self._reply(self.server.pages.get(self.path, Response("no such page", 404)))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._reply(self.server.answer(Request(self.path, headers, body)))

    def _reply(self, response):
        if response is None:
            self.close_connection = True
            return
        data = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        length = 10**6 if response.drip else len(data.encode())
        extra = {"Content-Type": "application/json", "Content-Length": length} | response.headers
        for name, value in extra.items():
            self.send_header(name, str(value))
        self.end_headers()
        while response.drip and not self.server.closing.wait(0.02):
            self.wfile.write(b"\n")
        self.wfile.write(data.encode())


class ScriptedServer(ThreadingHTTPServer):
    """Answers from `script` in turn, and then with `default`. None drops the connection."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = f"--base-url {self.url} --model scripted"
        self.script, self.default, self.delay = [], varied, 0.0
        self.requests, self.lookups, self.pages = [], [], {}
        self.most_at_once = self._at_once = 0
        self.closing, self._lock = threading.Event(), threading.Lock()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            action = self.script.pop(0) if self.script else self.default
        time.sleep(self.delay)
        action = action(request) if callable(action) else action
        with self._lock:
            self._at_once -= 1
        return completion(request, action) if isinstance(action, str) else action

    def finish_request(self, request, address):
        with suppress(ConnectionError):  # clients that cancel are expected
            super().finish_request(request, address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
