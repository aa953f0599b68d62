"""What happens when results cannot be printed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from mcp_app_debug.errors import GateError


@contextmanager
def writing_to_console() -> Iterator[None]:
    """A full disk fails the run. A reader such as `head` that has seen enough changes nothing."""
    try:
        yield
    except OSError as error:
        _discard(sys.stdout)
        try:
            sys.stderr.flush()
        except OSError:
            _discard(sys.stderr)
        if not isinstance(error, BrokenPipeError):
            raise GateError(
                f"Cannot print the results: {error.strerror}.", "Free some space, or redirect them elsewhere."
            ) from error


def _discard(stream: TextIO) -> None:
    """Otherwise what is left in its buffer fails again at exit, which changes the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
