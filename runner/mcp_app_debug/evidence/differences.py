"""What differs between two views' screens, less the noise that each view shows against itself.

Every function takes two rounds of (before, after). The second round had another clock and another seed.
"""

from __future__ import annotations

import functools
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter

Box = tuple[int, int, int, int]
Lines = tuple[str, ...]

_CELL = 4
_MARGIN_CELLS = 2
_FAINTEST = 8
"""Of 255. Layers that were composited in another order differ by less."""
_MARK = (230, 0, 122)


class Hunk(NamedTuple):
    removed: Lines
    added: Lines


def hunks(before: Lines, after: Lines) -> list[Hunk]:
    """Lines that were replaced one for one are a hunk each."""
    found = []
    for tag, start, end, other_start, other_end in SequenceMatcher(None, before, after, False).get_opcodes():
        removed, added = before[start:end], after[other_start:other_end]
        if tag != "equal" and len(removed) == len(added):
            found += [Hunk((old,), (new,)) for old, new in zip(removed, added, strict=True)]
        elif tag != "equal":
            found.append(Hunk(removed, added))
    return found


def steady_hunks(first: tuple[Lines, Lines], second: tuple[Lines, Lines]) -> list[Hunk]:
    """Those that both rounds show, whole or in a word, since a line may hold a clock beside a total."""
    if first[0] == first[1] or second[0] == second[1]:
        return []
    lost, gained = lost_words(first, second), lost_words(first[::-1], second[::-1])
    again = hunks(*second)
    removed_again, added_again = ({line for it in again for line in it[side]} for side in (0, 1))

    def confirmed(lines: Lines, whole: set[str], words: Counter[str]) -> Lines:
        return tuple(line for line in lines if line in whole or not words.keys().isdisjoint(line.split()))

    found = []
    for hunk in hunks(*first):
        removed, added = (
            confirmed(hunk.removed, removed_again, lost),
            confirmed(hunk.added, added_again, gained),
        )
        if len(hunk.removed) != len(hunk.added):
            found += [Hunk(removed, added)] if removed or added else []
        elif (removed or added) and not _is_still_changing(hunk, lost, gained):
            found.append(hunk)
    return found


def without_repeats(lines: Lines, other_round: Lines) -> Lines:
    """One of the lines that differ in noise alone, as a message with the time does each time it is sent."""
    steady = words_in(other_round)
    return tuple({tuple(word for word in line.split() if word in steady): line for line in lines}.values())


def _is_still_changing(hunk: Hunk, lost: Counter[str], gained: Counter[str]) -> bool:
    """One view has a steady word where the other has noise, such as a figure that is still counting up."""
    old, new = map(words_in, hunk)
    return old.total() == new.total() and (old - new - lost).total() != (new - old - gained).total()


def lost_words(first: tuple[Lines, Lines], second: tuple[Lines, Lines]) -> Counter[str]:
    (before, after), (before_again, after_again) = map(words_in, first), map(words_in, second)
    return (before - after) & (before_again - after_again)


def words_in(lines: Lines) -> Counter[str]:
    return Counter(word for line in lines for word in line.split())


@dataclass(frozen=True)
class Shot:
    png: bytes = field(repr=False)
    masked: tuple[Box, ...] = ()
    drawings: tuple[Box, ...] = ()
    """Canvases and the like. Noise anywhere in one makes all of it noise."""


@dataclass(frozen=True)
class PixelDifference:
    box: Box
    heights: tuple[int, int]
    png: bytes = field(repr=False)
    """The later picture, faded, with what differs marked."""


@functools.lru_cache(maxsize=256)
def steady_pixels(first: tuple[Shot, Shot], second: tuple[Shot, Shot]) -> PixelDifference | None:
    if first[0].png == first[1].png or second[0].png == second[1].png:
        return None
    shots = (*first, *second)
    pictures = [Image.open(io.BytesIO(shot.png)).convert("RGB") for shot in shots]
    size = (max(it.width for it in pictures), max(it.height for it in pictures))
    before, after, before_again, after_again = (_padded(picture, size) for picture in pictures)
    moving = ImageChops.lighter(_unlike(before, before_again), _unlike(after, after_again))
    unlike = ImageChops.darker(_unlike(before, after), _unlike(before_again, after_again))
    real = ImageChops.subtract(unlike, _noise(moving, shots))
    if not (box := real.getbbox()):
        return None
    marked = Image.blend(after, Image.new("RGB", size, "white"), 0.65)
    marked.paste(_MARK, mask=real)
    marked.save(png := io.BytesIO(), "PNG", compress_level=2)
    return PixelDifference(box, (pictures[0].height, pictures[1].height), png.getvalue())


def _padded(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    padded = Image.new("RGB", size, _MARK)
    padded.paste(picture)
    return padded


def _unlike(one: Image.Image, other: Image.Image) -> Image.Image:
    most = functools.reduce(ImageChops.lighter, ImageChops.difference(one, other).split())
    return most.point(lambda level: 255 * (level > _FAINTEST))


def _noise(moving: Image.Image, shots: Sequence[Shot]) -> Image.Image:
    cells = moving.reduce(_CELL).point(lambda level: 255 * (level > 0))
    grown = cells.filter(ImageFilter.MaxFilter(2 * _MARGIN_CELLS + 1))
    noise = grown.resize((grown.width * _CELL, grown.height * _CELL), Image.Resampling.NEAREST)
    noise = noise.crop((0, 0, *moving.size))
    restless = [box for shot in shots for box in shot.drawings if moving.crop(box).getbbox()]
    for box in (*restless, *(box for shot in shots for box in shot.masked)):
        ImageDraw.Draw(noise).rectangle(box, 255)
    return noise
