"""Tells addresses on the open internet from those that a visitor must not make the site call."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

#: IPv6 ranges whose last 32 bits are the IPv4 address that the packets really go to.
_CARRY_IPV4 = [
    IPv6Network(n) for n in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _CARRY_IPV4):
            ip = IPv4Address(int(ip) & 0xFFFF_FFFF)
        elif ip.sixtofour or ip.teredo or ip not in _GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast


def is_nearby(host: str) -> bool:
    """This machine or its own network, going by the name alone."""
    try:
        return not is_public(host)
    except ValueError:
        return "." not in host or host.endswith((".local", ".internal", ".lan"))


def tidy_address(typed: str) -> str:
    """People paste the whole URL from a provider's example as often as its base."""
    return typed.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/models")
