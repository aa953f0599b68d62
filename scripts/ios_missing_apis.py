"""Writes the list of APIs that Chrome has and no released iOS Safari does, from MDN's data. It needs npm."""

from __future__ import annotations

import json
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PACKAGE = "@mdn/browser-compat-data@8.1.9"
TARGET = Path(__file__).parents[1] / "runner/mcp_app_debug/hosts/missing_apis/ios-safari.json"


def read_package() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            archive.extract("package/data.json", folder, filter="data")
        return json.loads(Path(folder, "package/data.json").read_bytes())


def has(data: Any, feature: Any, browser: str) -> bool:
    """Partial and prefixed support count, so that nothing is taken from a view that a phone may have."""
    releases, support = data["browsers"][browser]["releases"], feature["__compat"]["support"][browser]
    return any(
        releases.get(str(it["version_added"]).removeprefix("≤"), {}).get("status") in ("current", "retired")
        and not (it.get("version_removed") or it.get("flags"))
        for it in (support if isinstance(support, list) else [support])
    )


def missing(data: Any) -> Iterator[str]:
    """Each as its path from `window`."""

    def is_missing(feature: Any) -> bool:
        return "__compat" in feature and has(data, feature, "chrome") and not has(data, feature, "safari_ios")

    for features, is_dom in ((data["api"], True), (data["javascript"]["builtins"], False)):
        for name, feature in features.items():
            if is_missing(feature):
                yield name
                continue
            for key, member in feature.items():
                own = key.removesuffix("_static")
                # With an underscore it is an event or a behaviour, and with the same name the constructor.
                if "_" in own or own == name or not own.isidentifier() or not is_missing(member):
                    continue
                if name == "Window":
                    yield own
                elif key != own:
                    yield f"{name}.{own}"
                else:
                    yield f"{name}.prototype.{own}"
                    yield from () if is_dom else [f"{name}.{own}"]  # The data does not say which are static.


if __name__ == "__main__":
    data = read_package()
    releases = data["browsers"]["safari_ios"]["releases"]
    written = {
        "browser": "iOS Safari " + next(it for it in releases if releases[it]["status"] == "current"),
        "source": f"{PACKAGE} (CC0), by scripts/{Path(__file__).name}",
        "date": data["__meta"]["timestamp"][:10],
        "missing": sorted({path for path in missing(data) if "_" not in path}),
    }
    TARGET.write_text(json.dumps(written, indent=0) + "\n", encoding="utf-8")
