"""The Authorization header of a connection."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from mcp_app_debug.redaction import Redactor
from mcp_app_debug.target import Target

if TYPE_CHECKING:
    import httpx2


class Credentials:
    """Credentials that never change, or none."""

    def __init__(self, description: str | None = None, authorization: str | None = None) -> None:
        self.description = description
        """As in "the server did not accept ...". None where there are no credentials."""
        self._authorization = authorization

    async def authorization(self) -> str | None:
        return self._authorization

    async def renew(self, rejected: str | None, response: httpx2.Response) -> str | None:
        """After a 401: a new header to try, if there can be one."""
        return None


def credentials_for(target: Target, redactor: Redactor) -> Credentials:
    url = urlsplit(target.url or "")
    if target.auth.bearer:
        return Credentials("the bearer token", f"Bearer {target.auth.bearer}")
    if url.username:
        pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
        return Credentials("the URL's credentials", f"Basic {base64.b64encode(pair.encode()).decode()}")
    return Credentials("the headers given" if target.headers else None)
