"""Keeping a public feed from steering requests into the operator's own network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from ipaddress import IPv6Address, IPv6Network, ip_address

Resolver = Callable[[str], Awaitable[list[str]]]

_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
_NAT64 = IPv6Network("64:ff9b::/96")


async def resolve(host: str) -> list[str]:
    """A host's addresses; none where only a proxy can look names up."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(address[0]) for *_, address in found]


async def leads_inside(source: str, target: str, resolver: Resolver) -> bool:
    """Whether going from one host to the other leaves the public network for a private one."""
    if source == target or not any(await _privacy(target, resolver)):
        return False
    return not all(await _privacy(source, resolver))


async def _privacy(host: str, resolver: Resolver) -> list[bool]:
    """For each address of the host, whether it is private."""
    try:
        return [_is_private(host)]
    except ValueError:
        name = host.rstrip(".")
    addresses = await resolver(host)
    return list(map(_is_private, addresses)) or ["." not in name or name.endswith(_LOCAL_SUFFIXES)]


def _is_private(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = ip_address(address.packed[-4:])
    return not address.is_global or address.is_multicast
