"""Keeps a client off the network (Linux only)."""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def isolate(already_inside: bool) -> None:
    """Restarts this program with --inside, in a network namespace with only loopback."""
    if not already_inside:
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        program = [sys.executable, "-B", *sys.argv, "--inside"]
        environment = {"PATH": os.environ.get("PATH", os.defpath)}
        os.execvpe("unshare", ["unshare", "--net", *user, *program], environment)
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"refusing to start the client: the namespace has {interfaces}")
    with socket.socket() as probe:
        fcntl.ioctl(probe, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
