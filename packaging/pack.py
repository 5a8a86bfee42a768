"""Pack a built greenlatch binary as an npm package, a Python wheel and a plain archive.

Both packages install the binary itself as the command: no launcher slows a hook down.
The same input always gives the same bytes.
"""

import argparse
import base64
import gzip
import hashlib
import io
import json
import tarfile
import zipfile
from pathlib import Path

from project import DESCRIPTION, LICENSE, LICENSE_TEXT, NAME, VERSION
from targets import Target, target_of

Files = dict[str, bytes]
# The earliest time that a zip file can hold, and a day more for the time zones.
TIMESTAMP = 315_619_200


def npm_package(binary: bytes, target: Target, out: Path) -> Path:
    name = f"{NAME}-{target.os}-{target.cpu}"
    manifest = {
        "name": name,
        "version": VERSION,
        "description": DESCRIPTION,
        "license": LICENSE,
        "os": [target.os],
        "cpu": [target.cpu],
        **({"libc": ["glibc"]} if target.triple.endswith("-gnu") else {}),
        "bin": {NAME: f"bin/{target.program}"},
        "preferUnplugged": True,
    }
    files = {
        "package/package.json": json.dumps(manifest, indent=2).encode() + b"\n",
        "package/LICENSE": LICENSE_TEXT,
        f"package/bin/{target.program}": binary,
    }
    return write_tar(out / f"{name}-{VERSION}.tgz", files, target)


def wheel(binary: bytes, target: Target, out: Path) -> Path:
    stem = f"{NAME}-{VERSION.replace('-', '')}"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {VERSION.replace('-', '')}",
        f"Summary: {DESCRIPTION}",
        f"License-Expression: {LICENSE}",
        "License-File: LICENSE",
        "Description-Content-Type: text/plain",
        "",
        f"{DESCRIPTION}. Run `greenlatch init` in a project to start.",
    ]
    description = ["Wheel-Version: 1.0", f"Generator: {NAME}", "Root-Is-Purelib: false"]
    description += [f"Tag: py3-none-{tag}" for tag in target.wheel_tags]
    files = {
        f"{stem}.data/scripts/{target.program}": binary,
        f"{stem}.dist-info/licenses/LICENSE": LICENSE_TEXT,
        f"{stem}.dist-info/METADATA": lines(metadata),
        f"{stem}.dist-info/WHEEL": lines(description),
    }
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{path},sha256={digest(data)},{len(data)}" for path, data in files.items()]
    files[record] = lines([*rows, f"{record},,"])
    return write_zip(
        out / f"{stem}-py3-none-{'.'.join(target.wheel_tags)}.whl", files, target
    )


def archive(binary: bytes, target: Target, out: Path) -> Path:
    files = {target.program: binary, "LICENSE": LICENSE_TEXT}
    if target.os == "win32":
        return write_zip(out / f"{NAME}-{target.triple}.zip", files, target)
    return write_tar(out / f"{NAME}-{target.triple}.tar.gz", files, target)


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def mode(name: str, target: Target) -> int:
    return 0o755 if name.rpartition("/")[2] == target.program else 0o644


def write_tar(path: Path, files: Files, target: Target) -> Path:
    with (
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=TIMESTAMP) as packed,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = (
                len(data),
                mode(name, target),
                TIMESTAMP,
            )
            tar.addfile(entry, io.BytesIO(data))
    return path


def write_zip(path: Path, files: Files, target: Target) -> Path:
    regular_file, unix = 0o100000, 3
    with zipfile.ZipFile(path, "w") as packed:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = unix
            entry.external_attr = (regular_file | mode(name, target)) << 16
            packed.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def main() -> None:
    kinds = {"npm": npm_package, "wheel": wheel, "archive": archive}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="such as target/release/greenlatch")
    parser.add_argument("--out", type=Path, default=Path("dist"), help="default: dist")
    parser.add_argument("--only", choices=kinds, help="make one kind of package")
    options = parser.parse_args()
    try:
        binary = options.binary.read_bytes()
        target = target_of(binary)
        if target is None:
            parser.error(f"{options.binary} is not a program for a supported platform")
        options.out.mkdir(parents=True, exist_ok=True)
        for kind in [options.only] if options.only else kinds:
            print(kinds[kind](binary, target, options.out))
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
