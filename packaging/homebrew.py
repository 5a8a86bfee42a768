"""Print a Homebrew formula for the archives that pack.py made."""

import argparse
import hashlib
from pathlib import Path

from project import DESCRIPTION, LICENSE, NAME, VERSION

SYSTEMS = {"macos": "apple-darwin", "linux": "unknown-linux-musl"}
MACHINES = {"arm": "aarch64", "intel": "x86_64"}


def quoted(text: str) -> str:
    """A Ruby string in which nothing is interpolated."""
    return (
        '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("#", "\\#") + '"'
    )


def downloads(folder: Path, repository: str) -> str:
    blocks = ""
    for system, ending in SYSTEMS.items():
        blocks += f"\n  on_{system} do\n"
        for machine, start in MACHINES.items():
            archive = folder / f"{NAME}-{start}-{ending}.tar.gz"
            address = f"{repository}/releases/download/v{VERSION}/{archive.name}"
            checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
            blocks += f"    on_{machine} do\n      url {quoted(address)}\n"
            blocks += f'      sha256 "{checksum}"\n    end\n'
        blocks += "  end\n"
    return blocks


def formula(folder: Path, repository: str) -> str:
    return f"""class Greenlatch < Formula
  desc {quoted(DESCRIPTION)}
  homepage {quoted(repository)}
  version {quoted(VERSION)}
  license {quoted(LICENSE)}
{downloads(folder, repository)}
  def install
    bin.install "{NAME}"
    generate_completions_from_executable(bin/"{NAME}", "completions")
  end

  test do
    assert_match version.to_s, shell_output("#{{bin}}/{NAME} --version")
  end
end"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the archives are")
    parser.add_argument(
        "repository", help="the address of the repository that has the release"
    )
    options = parser.parse_args()
    try:
        print(formula(options.folder, options.repository.rstrip("/")))
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
