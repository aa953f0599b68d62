"""What an app's `app.toml` says: where the app comes from, how to start it, and what is right for it."""

import tomllib
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, model_validator

APPS = Path(__file__).parent / "apps"
CONFIG = "mcp-app-debug.toml"
SetName = Literal["first", "named", "picked", "held-out", "batch-1", "batch-2", "batch-3", "batch-4"]
SETS = get_args(SetName)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Server(_Table):
    command: list[str]
    url: str | None = None
    """Where the command listens. Without it, the command speaks stdio."""
    env: dict[str, str] = {}
    stand_in: list[str] = []
    """A command to start first, for an API that `[[api]]` cannot describe."""
    stand_in_port: int | None = None


class Answer(_Table):
    """One reply of the stand-in API."""

    path: str
    """A glob for the path and query, as in `/api.example.com/v1/tasks*`."""
    status: int = 200
    body: Any = None
    """Text is sent as it is, and a table or list as JSON."""
    file: str | None = None
    type: str | None = None


class View(_Table):
    """What is right for one tool's view, or for one case of it."""

    tool: str | None = None
    """Left out where no tool names the server's view."""
    case: str | None = None
    label: Literal["works", "broken", "unseen"]
    picture: str
    check: str | None = None
    why: str | None = None
    on_first_screen: bool = True
    """False for a broken view whose first screen is sound."""
    real_data: list[str] = []
    """The view has real data once it is sent one of these texts. Empty if any result will do."""
    breaks_under: dict[str, str] = {}
    """The hosts under which a working view truly breaks, each with the reason."""

    @model_validator(mode="after")
    def _is_explained(self):
        if self.label != "works" and not self.why:
            raise ValueError(f"a view that is {self.label} needs `why`")
        if self.label == "broken" and not self.check:
            raise ValueError("a broken view needs `check`")
        return self


class App(_Table):
    name: str
    package: str
    version: str
    author: str
    registry: Literal["npm", "pypi"]
    set: SetName
    python: str | None = None
    """The Python to take from conda-forge, such as "3.13", for a package that needs one newer than 3.11."""
    pins: str = "."
    """The folder with the pins, where several apps share them."""
    profile: str = "all"
    """The hosts that the app is meant for."""
    tools: list[str] = []
    """The tools to test, where there are too many to test all."""
    server: Server
    api: list[Answer] = []
    views: list[View] = []

    @property
    def folder(self) -> Path:
        return APPS / self.name


def app_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in APPS.glob("*/app.toml"))


def load_app(name: str) -> App:
    return App(name=name, **tomllib.loads((APPS / name / "app.toml").read_text()))
