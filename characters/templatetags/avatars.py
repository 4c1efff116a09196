from zlib import crc32

from django.template import Library

register = Library()

TINTS = 6


@register.filter
def tint(name: object) -> int:
    """Which colour stands behind an initial. A name always gets the same one."""
    return crc32(str(name).encode()) % TINTS
