"""Lets the apps above the studio, such as the one that writes files, put links in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django.db.models import Model
from django.utils.functional import Promise


class Link(NamedTuple):
    label: str | Promise
    url: str | Promise
    #: The name of a Material Symbol.
    icon: str = "download"
    blurb: str | Promise = ""


Links = Callable[[Any], Iterable[Link]]

#: Pages that stand in the sidebar and on the front page, after the editors.
PAGES: list[Link] = []

_exports: dict[type[Model], list[Links]] = defaultdict(list)


def exports(*models: type[Model]) -> Callable[[Links], Links]:
    """Decorates a function that gives a row's download links, for its Export menu."""

    def register(links: Links) -> Links:
        for model in models:
            _exports[model].append(links)
        return links

    return register


def exports_of(row: Model) -> list[Link]:
    return [link for links in _exports[type(row)] for link in links(row)]
