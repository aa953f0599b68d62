"""Serves an app's `[[api]]` answers in place of the API that it would call."""

import json
import mimetypes
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import TextIO

from tests.corpus.manifest import Answer

PORT = 8900


def serve_answers(answers: list[Answer], log: TextIO) -> None:
    """Serves until the process ends. The first answer that matches is sent, whatever the method."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            missing = Answer(path="*", status=404, body="The stand-in has no answer for this path.")
            found = next(it for it in (*answers, missing) if fnmatchcase(self.path, it.path))
            body, media_type = _content(found)
            self.send_response(200 if self.command == "OPTIONS" else found.status)
            self.send_header("Content-Type", found.type or media_type)
            self.send_header("Content-Length", str(len(body)))
            for allowed in ("Origin", "Headers", "Methods"):
                self.send_header(f"Access-Control-Allow-{allowed}", "*")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

        def log_request(self, code="-", size="-") -> None:
            print(f"stand-in: {code} {self.command} {self.path}", file=log, flush=True)

    Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever, daemon=True).start()


def _content(answer: Answer) -> tuple[bytes, str]:
    if answer.file:
        return Path(answer.file).read_bytes(), mimetypes.guess_type(answer.file)[0] or "text/plain"
    if isinstance(answer.body, str):
        return answer.body.encode(), "text/plain"
    return json.dumps(answer.body).encode(), "application/json"
