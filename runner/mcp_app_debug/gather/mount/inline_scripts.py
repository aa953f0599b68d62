"""Names a view's inline scripts, which a stack would otherwise all call <anonymous>."""

from __future__ import annotations

import functools
import re
from html.parser import HTMLParser
from typing import NamedTuple

# A violation tells only the scheme of a URL that is not a web address, so the number is in the scheme.
GIVEN_NAME = re.compile(r"(?P<prefix>(?:guest\d+-)?)(?P<script>view-script-\d+):inline")

_JAVASCRIPT = re.compile(r"\s*(module|(text|application)/(x-)?(java|ecma)script)?\s*", re.I)
_HASH_SOURCE = re.compile(r"'sha(256|384|512)-", re.I)
_HIDES_ITS_END = re.compile(r"<!--.*<script[\s/>]", re.I | re.S)


class InlineScript(NamedTuple):
    name: str
    text: str
    end: int
    """In the HTML."""


class InlineScripts(NamedTuple):
    scripts: tuple[InlineScript, ...]
    are_hashed: bool
    """A <meta> policy allows them by their hashes, so not a character may change."""


def with_named_scripts(html: str, *, has_hidden_maps: bool, prefix: str = "") -> str:
    """Leaves alone every script that can have no source map. `prefix` is as in `GIVEN_NAME`."""
    if not (has_hidden_maps or "sourceMappingURL=" in html):
        return html
    found = inline_scripts(html)
    if found.are_hashed:
        return html
    for script in reversed(found.scripts):
        if has_hidden_maps or "sourceMappingURL=" in script.text:
            html = f"{html[: script.end]}\n//# sourceURL={prefix}{script.name}:inline\n{html[script.end :]}"
    return html


@functools.lru_cache(maxsize=8)
def inline_scripts(html: str) -> InlineScripts:
    finder = _Finder(html)
    try:
        finder.feed(html)
    except (AssertionError, _UnsureError):  # Some versions of the parser assert on a stray "<![".
        return InlineScripts((), are_hashed=False)
    return InlineScripts(tuple(finder.scripts), finder.are_hashed)


class _UnsureError(Exception):
    """A browser may end a script elsewhere than this parser does."""


class _Finder(HTMLParser):
    CDATA_CONTENT_ELEMENTS = (  # type: ignore[misc]
        *("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "noscript"),
    )

    def __init__(self, html: str) -> None:
        super().__init__()
        self.scripts: list[InlineScript] = []
        self.are_hashed = False
        self._html = html
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", html))]
        self._start, self._runs = 0, False

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in reversed(attrs)}
        self.are_hashed |= tag == "meta" and bool(_HASH_SOURCE.search(given.get("content", "")))
        self._start = self._offset() + len(self.get_starttag_text() or "")
        self._runs = tag == "script" and "src" not in given
        self._runs &= bool(_JAVASCRIPT.fullmatch(given.get("type", "")))

    def handle_endtag(self, tag: str) -> None:
        runs, self._runs = self._runs, False
        if tag != "script":
            return
        text = self._html[self._start : self._offset()]
        is_an_end = re.match(r"</script[\s/>]", self._html[self._offset() :][:9], re.I)
        _, comment, unclosed = text.rpartition("-->")[2].partition("<!--")
        if not is_an_end or _HIDES_ITS_END.match(comment + unclosed):
            raise _UnsureError
        if runs and text.strip():
            self.scripts.append(InlineScript(f"view-script-{len(self.scripts) + 1}", text, self._offset()))
