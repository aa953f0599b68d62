"""Registers and indexes a library of three pictures."""

import asyncio
from pathlib import Path

from ouestcharlie_toolkit.backends.local import LocalBackend
from PIL import Image
from whitebeard.indexer import index_library
from woof.config import LibraryConfig, WoofConfig

folder = Path("photos").resolve()
folder.mkdir()
for zoom in (1, 2, 3):
    fractal = Image.effect_mandelbrot((640, 480), (-2 / zoom, -1 / zoom, 1 / zoom, 1 / zoom), 60)
    fractal.convert("RGB").save(folder / f"fractal-{zoom}.jpg")
asyncio.run(index_library(LocalBackend(folder), generate_thumbnails=True))
WoofConfig(libraries=[LibraryConfig.create("Fractals", str(folder))]).save()
