"""On a shared Linux machine, such as a cluster's login node, loopback is open to every account. This closes it."""

import asyncio
import contextlib
import os
import socket
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from uvicorn.protocols.http.h11_impl import H11Protocol

Address = tuple[str, int]

_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_ESTABLISHED = "01"


class OwnAccountProtocol(H11Protocol):
    """Hangs up on a connection that another account made."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        ends = transport.get_extra_info("peername"), transport.get_extra_info("sockname")
        if sys.platform == "linux" and (None in ends or is_stranger(_open_sockets(), *ends, os.geteuid())):
            transport.abort()


def is_stranger(sockets: Iterable[str], client: Address, server: Address, own_uid: int) -> bool:
    """`sockets` are lines of /proc/net/tcp. A client that they do not list, as under WSL, is no Linux account."""
    near, far = _spelled(client), _spelled(server)
    for line in sockets:
        _, local, remote, state, _, _, _, uid, *_ = line.split()
        if local.endswith(near) and remote.endswith(far):
            # Root can read the folder anyway. A socket that has been closed is listed as root's, whoever made it.
            return int(uid) != own_uid and (int(uid), state) != (0, _ESTABLISHED)
    return False


def _spelled(address: Address) -> str:
    return f"{int.from_bytes(socket.inet_aton(address[0]), sys.byteorder):08X}:{address[1]:04X}"


def _open_sockets() -> Iterator[str]:
    for table in _TABLES:
        with contextlib.suppress(OSError), table.open() as lines:
            yield from lines
