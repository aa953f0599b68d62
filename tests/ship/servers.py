"""A server that must fail, beside tests.support.app_server's healthy one."""

from tests.support.app_server import AppServer


def broken_server(**options):
    """Its resource has a MIME type that no host mounts."""
    server = AppServer(**options)
    server.add_app("forecast", mime_type="text/plain")
    return server
