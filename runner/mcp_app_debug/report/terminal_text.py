"""Lays out coloured text to a width. Whatever goes in comes out unable to steer a terminal or a CI runner.

It does without rich, whose import would be a measurable part of a short run.
"""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Literal, NamedTuple

from mcp_app_debug.text import console_safe, printable

Style = Literal["plain", "bold", "dim", "red", "green", "yellow", "blue"]
_ESCAPES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "33", "blue": "36"}
_CELL = 4


class Span(NamedTuple):
    text: str
    style: Style = "plain"


class Sheet:
    def __init__(self, width: int, colour: bool) -> None:
        self._width = width
        self._colour = colour
        self._lines: list[str] = []

    def text(self) -> str:
        return "\n".join(self._lines).rstrip("\n")

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def line(self, *spans: Span) -> None:
        """One line, however long."""
        texts = [_one_line(span.text) for span in spans]
        texts[-1] = texts[-1].rstrip()
        painted = (self._paint(text, span.style) for text, span in zip(texts, spans, strict=True))
        self._lines.append("".join(painted))

    def lines(self, text: str, *, lead: Span | None = None) -> None:
        for number, line in enumerate(printable(text).split("\n")):
            self.line(*([lead] if lead and number == 0 else []), Span(line))

    def paragraph(
        self,
        text: str,
        style: Style = "plain",
        *,
        indent: int = 0,
        lead: Sequence[Span] = (),
        hang: int | None = None,
    ) -> None:
        """Wraps `text` after `lead`. Further lines hang by the lead's width unless told otherwise."""
        first = covered = sum(len(span.text) for span in lead)
        rest = first if hang is None else hang
        for source in printable(text).expandtabs(4).split("\n"):
            wrapper = textwrap.TextWrapper(
                self._width - indent,
                initial_indent=" " * first,
                subsequent_indent=" " * (rest + min(8, len(source) - len(source.lstrip()))),
                break_long_words=False,
                break_on_hyphens=False,
            )
            for line in wrapper.wrap(source) or [""]:
                self.line(Span(" " * indent), *lead, Span(line[covered:], style))
                lead, first, covered = (), rest, 0

    def grid(
        self,
        columns: Sequence[str],
        rows: Sequence[tuple[str, Sequence[Span]]],
        *,
        header: bool = True,
        label_width: int | None = None,
    ) -> None:
        """A table of four-letter cells, in several parts if it has more columns than fit."""
        if not rows:
            return
        label_width = label_width or min(max(len(label) for label, _ in rows), self._width // 2)
        room = self._width - label_width - 1
        per_part = max(1, room // (_CELL + 1))
        for start in range(0, len(columns), per_part):
            names = columns[start : start + per_part]
            widths = [max(len(name), _CELL) + 2 for name in names]
            side_by_side = sum(widths) - 1 <= room
            if not side_by_side:
                widths = [min(room // len(names), _CELL + 3)] * len(names)
            if start:
                self.gap()
            if header:
                self._header(names, widths, label_width + 2, side_by_side)
            for label, cells in rows:
                padded = (Span(c.text.ljust(w), c.style) for c, w in zip(cells[start:], widths, strict=False))
                self.line(Span(_cut(_one_line(label), label_width).ljust(label_width + 2)), *padded)

    def _header(self, names: Sequence[str], widths: Sequence[int], margin: int, side_by_side: bool) -> None:
        if side_by_side:
            self.line(Span(" " * margin + "".join(map(str.ljust, names, widths)), "bold"))
            return
        for number, name in enumerate(names):
            rails = "".join("|".ljust(width) for width in widths[:number])
            self.line(Span(" " * margin + rails, "dim"), Span(name, "bold"))

    def _paint(self, text: str, style: Style) -> str:
        return f"\x1b[{_ESCAPES[style]}m{text}\x1b[0m" if self._colour and text and style != "plain" else text


def _one_line(text: str) -> str:
    return console_safe(printable(text).replace("\n", " ").replace("\t", " "))


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"
