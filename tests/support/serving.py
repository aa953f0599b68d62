"""Serves an ASGI app on a free loopback port for the length of a `with` block."""

import socket
import threading
from contextlib import contextmanager

import uvicorn


class _Server(uvicorn.Server):
    def __init__(self, config):
        super().__init__(config)
        self.settled = threading.Event()

    async def startup(self, sockets=None):
        try:
            await super().startup(sockets)
        finally:
            self.settled.set()


@contextmanager
def serve_asgi(app, **options):
    """Yields the base URL, without a trailing slash. `options` go to `uvicorn.Config`."""
    defaults = {"log_config": None, "log_level": "critical", "ws": "none", "timeout_graceful_shutdown": 0.2}
    server = _Server(uvicorn.Config(app, **{**defaults, **options}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        scheme = "https" if "ssl_certfile" in options else "http"
        url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            assert server.settled.wait(60) and server.started, "the test server did not start"
            yield url
        finally:
            server.should_exit = True
            thread.join(30)
