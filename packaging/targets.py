"""The platforms that greenlatch is packaged for, and how a binary shows which is its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """One platform, in the words of Rust, npm and Python."""

    triple: str
    os: str
    cpu: str
    wheel_tags: tuple[str, ...]

    @property
    def program(self) -> str:
        return "greenlatch.exe" if self.os == "win32" else "greenlatch"


def _linux(machine: str, cpu: str) -> list[Target]:
    static = (f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}")
    return [
        Target(f"{machine}-unknown-linux-musl", "linux", cpu, static),
        # It needs the glibc that it was built with, so it makes no manylinux promise.
        Target(f"{machine}-unknown-linux-gnu", "linux", cpu, (f"linux_{machine}",)),
    ]


TARGETS = {
    target.triple: target
    for target in [
        *_linux("x86_64", "x64"),
        *_linux("aarch64", "arm64"),
        Target("x86_64-apple-darwin", "darwin", "x64", ("macosx_10_12_x86_64",)),
        Target("aarch64-apple-darwin", "darwin", "arm64", ("macosx_11_0_arm64",)),
        Target("x86_64-pc-windows-msvc", "win32", "x64", ("win_amd64",)),
    ]
}


def target_of(binary: bytes) -> Target | None:
    """Read the platform from an ELF, Mach-O or PE header."""

    def number(offset: int, size: int) -> int:
        return int.from_bytes(binary[offset : offset + size], "little")

    if binary.startswith(b"\x7fELF"):
        machine = {0x3E: "x86_64", 0xB7: "aarch64"}.get(number(18, 2))
        table, size, count = number(32, 8), number(54, 2), number(56, 2)
        interpreter = 3
        is_dynamic = any(
            number(table + i * size, 4) == interpreter for i in range(count)
        )
        return TARGETS.get(f"{machine}-unknown-linux-{'gnu' if is_dynamic else 'musl'}")
    if binary.startswith(b"\xcf\xfa\xed\xfe"):
        machine = {0x01000007: "x86_64", 0x0100000C: "aarch64"}.get(number(4, 4))
        return TARGETS.get(f"{machine}-apple-darwin")
    if binary.startswith(b"MZ") and number(number(0x3C, 4) + 4, 2) == 0x8664:
        return TARGETS["x86_64-pc-windows-msvc"]
    return None
