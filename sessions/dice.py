"""The one source of chance in a live chat. Tests seed or load it."""

from random import Random

source = Random()


def random() -> float:
    return source.random()
