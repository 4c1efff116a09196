"""What a picture's address in a message may lead to."""

import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

#: Gives the address of the sender's own picture of that name, or nothing.
Pictures = Callable[[str], str]

_INLINE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif|svg\+xml)[;,]", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]{2}", re.IGNORECASE)


def harmless(address: str, pictures: Pictures | None) -> str:
    """An address that tells no other site anything, or else nothing."""
    address = address.strip()
    if _INLINE.match(address):
        return address
    name = unquote(address).replace("\\", "/").rpartition("/")[2]
    return pictures(name) if pictures and name.strip(".") and not _NOT_A_NAME.match(address) else ""


def remote_host(address: str) -> str:
    """Whom loading it would tell, if it can be loaded on request."""
    try:
        return (urlsplit(address).hostname or "") if re.match(r"https://[^\\]+\Z", address) else ""
    except ValueError:
        return ""
