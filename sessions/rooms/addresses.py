"""An address of this site that works on somebody else's device."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def for_others(request: HttpRequest, path: str) -> str:
    """The owner of a site on one computer browses it by a name that means "this device"."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    address = request.build_absolute_uri(path)
    if is_local(address) and (on_network := next(filter(_is_network, settings.ALLOWED_HOSTS), "")):
        parts = urlsplit(address)
        host = f"{on_network}:{parts.port}" if parts.port else on_network
        return parts._replace(netloc=host).geturl()
    return address


def is_local(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")


def _is_network(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_link_local)
