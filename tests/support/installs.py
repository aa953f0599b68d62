"""Pinned test dependencies, installed once into .cache/ however many test processes ask for them."""

import fcntl
import hashlib
import shutil
import subprocess
from pathlib import Path

CACHE = (Path(__file__).parents[2] / ".cache").resolve()


def installed(name, pins, install):
    """The folder that `install(folder)` filled. It is filled anew when one of the files `pins` changes."""
    digest = hashlib.sha256(b"".join(pin.read_bytes() for pin in pins)).hexdigest()
    folder = CACHE / name
    stamp = folder / ".installed"
    CACHE.mkdir(exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != digest:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            stamp.write_text(digest)
    return folder


def output_of(*command, **options):
    finished = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    if finished.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{finished.stdout}{finished.stderr}")
    return finished.stdout
