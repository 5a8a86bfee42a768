"""What every package says about greenlatch, read from the Cargo manifests."""

import tomllib
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


def _manifest(path: str) -> dict[str, dict[str, object]]:
    return tomllib.loads((REPOSITORY / path).read_text(encoding="utf-8"))


_shared = _manifest("Cargo.toml")["workspace"]["package"]
assert isinstance(_shared, dict)

NAME = "greenlatch"
VERSION = str(_shared["version"])
LICENSE = str(_shared["license"])
DESCRIPTION = str(_manifest("gate/Cargo.toml")["package"]["description"])
LICENSE_TEXT = (REPOSITORY / "LICENSE").read_bytes()
