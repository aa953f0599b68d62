"""Takes out of a recording what belongs to one run, its secrets and its port, and puts the port back."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from mcp_app_debug.browser.download_reader import json_in
from mcp_app_debug.evidence.release import Download, digest_of
from mcp_app_debug.redaction import Redactor, rewrite_strings
from mcp_app_debug.scanning.recording import Recording
from mcp_app_debug.secret_search import SecretSearch
from mcp_app_debug.secret_values import is_secret_name, looks_random
from mcp_app_debug.target import Target

_PORT = ":SERVER_PORT"
_PAIR = re.compile(r"""(?:^|[?&#;])([\w.-]+)=([^&#;\s"'<>()\\]+)""")
"""In a form's body, or in a URL wherever that stands."""
_Rewrite = Callable[[str], str]
Stored = tuple[Recording, dict[str, bytes]]


def for_storing(
    recording: Recording, files: Mapping[str, bytes], target: Target, redactor: Redactor
) -> Stored:
    """Tokens that the server handed out are hidden in the data. The view's code may need one of them."""
    downloads = [it for app in recording.apps for it in app.downloads]
    texts = {name: files[name].decode(errors="replace") for name in recording.files()}
    index, keys, tokens = recording.model_dump(), Redactor(), Redactor()
    for text in (json.dumps(index), *texts.values()):
        SecretSearch(keys).search(text)
    for token in _tokens_in([index, *(texts[it.file] for it in downloads if not it.is_asset)]):
        tokens.add(token)
    server = urlsplit(target.url or "")
    hosts = "|".join(map(re.escape, ("localhost", "127.0.0.1", "[::1]", server.hostname or "localhost")))
    own_port = re.compile(rf"({hosts}):{server.port}(?!\d)")

    def in_code(text: str) -> str:
        return own_port.sub(rf"\1{_PORT}", keys.text(redactor.text(text)))

    return _rewritten(recording, files, in_code, lambda text: tokens.text(in_code(text)))


def for_this_run(recording: Recording, files: Mapping[str, bytes], target: Target) -> Stored:
    def with_port(text: str) -> str:
        return text.replace(_PORT, f":{urlsplit(target.url or '').port or 80}")

    return _rewritten(recording, files, with_port, with_port)


def _rewritten(
    recording: Recording, files: Mapping[str, bytes], in_code: _Rewrite, in_data: _Rewrite
) -> Stored:
    kept: dict[str, bytes] = {}

    def rewritten(name: str, change: _Rewrite) -> str:
        content = change(files[name].decode(errors="surrogateescape")).encode(errors="surrogateescape")
        kept[new := f"{digest_of(content)}.{name.rpartition('.')[2]}"] = content
        return new

    def with_file(it: Download) -> Download:
        name = rewritten(it.file, in_code if it.is_asset else in_data)
        data = None if it.is_asset else json_in(kept[name])
        return it.model_copy(update={"file": name, "size": len(kept[name]), "data": data})

    recording = Recording.model_validate(
        rewrite_strings(json.loads(json.dumps(recording.model_dump())), in_data)
    )
    apps = tuple(
        app.model_copy(
            update={"file": rewritten(app.file, in_code), "downloads": tuple(map(with_file, app.downloads))}
        )
        for app in recording.apps
    )
    return recording.model_copy(update={"apps": apps}), kept


def _tokens_in(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _tokens_in(item, key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tokens_in(item, name)
    elif isinstance(value, str) and is_secret_name(name) and looks_random(value):
        yield value
    elif isinstance(value, str):
        for key, text in _PAIR.findall(value):
            yield from _tokens_in(unquote(text), key)
