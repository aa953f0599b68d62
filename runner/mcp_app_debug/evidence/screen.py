"""What a view shows at one moment. Nothing here depends on the language that it is written in."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

FAINT_RATIO = 1.5
_SHORT_LINE = 60
_TRAILS_OFF = re.compile(r"(?=.*[^\W\d])(?:\S+ ){0,3}\S+? ?(?:\.\.\.|…)")


@dataclass(frozen=True, kw_only=True)
class Contrast:
    characters: int = 0
    faint_characters: int = 0
    worst_ratio: float = 21
    worst_text: str = ""


@dataclass(frozen=True, kw_only=True)
class Screen:
    texts: tuple[str, ...] = ()
    """What is visible, one entry for each piece of text."""
    prose: tuple[str, ...] = ()
    """The same without text that is marked up as code."""
    headings: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """The texts of buttons, links and other controls."""
    has_control: bool = False
    """One of its first elements takes clicks or drops, even if it is not marked up as a control."""
    alerts: tuple[str, ...] = ()
    """The texts that the view itself marks up as an error."""
    entries: tuple[str, ...] = ()
    """What each form field holds."""
    busy: tuple[str, ...] = ()
    """Spinners, skeletons and the like."""
    media: int = 0
    """Visible pictures, canvases, frames and form controls."""
    graphics: int = 0
    """The charts and pictures among them that are larger than an icon."""
    canvases: int = 0
    drawings: tuple[str, ...] = ()
    """A digest of the pixels of each canvas that is not all of one colour."""
    boxes: int = 0
    """Elements that paint a background or border."""
    elements: int = 0
    width: int = 0
    height: int = 0
    scroll_width: int = 0
    scroll_height: int = 0
    reach: int = 0
    """How far down the content goes, inside scrollers too."""
    texts_below: int = 0
    """How many of the texts begin below the frame."""
    texts_without_room: int = 0
    """Texts in an SVG of no size. They are not among `texts`."""
    is_veiled: bool = False
    """The body is hidden, or text is laid out and then made invisible, as before a fade."""
    reported_heights: tuple[float, ...] = ()
    """The view's size reports so far."""
    png: bytes | None = field(default=None, repr=False)
    flat: bool = False
    """Every pixel has the colour of the page behind the content."""
    digest: str = ""
    lost_backdrop: bool = False
    """It is a light page on a transparent background, and we took away the white that a browser adds."""
    tone: int | None = None
    """The commonest brightness, from 0 to 255."""
    contrast: Contrast | None = None

    @property
    def blank(self) -> bool:
        """One painted box with nothing in it is an empty card. Several may be a chart."""
        empty = not (self.texts or self.media or self.busy) and self.boxes <= 1
        return self.height < 2 or self.flat or empty

    @property
    def lines(self) -> tuple[str, ...]:
        """The texts that are neither headings nor controls."""
        others = {*self.headings, *self.labels}
        return tuple(text for text in self.texts if text not in others)

    @property
    def trailing_lines(self) -> tuple[str, ...]:
        """A few words and an ellipsis, outside any control: the form of a progress message."""
        short = (text for text in self.texts if len(text) <= _SHORT_LINE and text not in self.labels)
        return tuple(text for text in short if _TRAILS_OFF.fullmatch(text))

    @property
    def bare(self) -> bool:
        """At most headings and one short line, with no picture and no control."""
        little = len(self.lines) <= 2 and len("".join(self.lines)) <= _SHORT_LINE and len(self.headings) <= 2
        return little and not (self.media or self.labels or self.has_control) and self.boxes <= 2

    @property
    def may_be_unfinished(self) -> bool:
        undrawn = self.canvases and not self.drawings
        return bool(self.blank or self.busy or self.trailing_lines or undrawn)

    @property
    def words(self) -> set[str]:
        """The texts and entries, less the dots that a message may be animating."""
        return {text.rstrip(".… ") for text in (*self.texts, *self.entries)} - {""}

    @property
    def words_but_figures(self) -> set[str]:
        return {_without_figures(word) for word in self.words}

    @property
    def texts_but_figures(self) -> list[str]:
        """In their order, which `looks_like` leaves aside."""
        return [_without_figures(text) for text in self.texts]

    def adds_to(self, other: Screen) -> bool:
        """Whether it shows anything that `other` does not."""
        counts = ((self.media, other.media), (self.boxes, other.boxes), (self.elements, other.elements))
        new = self.words - other.words or set(self.drawings) - set(other.drawings)
        return bool(new) or any(mine > theirs for mine, theirs in counts)

    def looks_like(self, other: Screen) -> bool:
        """The same but for figures, which a clock changes, and for sizes, which a host does."""

        def outline(screen: Screen) -> tuple[object, ...]:
            return (
                screen.words_but_figures,
                screen.blank,
                bool(screen.busy),
                screen.media,
                len(screen.drawings),
            )

        return outline(self) == outline(other)


def _without_figures(text: str) -> str:
    return re.sub(r"[\w-]*\d[\w-]*", "0", text)
