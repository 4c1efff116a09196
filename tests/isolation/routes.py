"""Every route that the site has, found from its URL configuration, and its line in the table."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from django.urls import URLResolver, get_resolver

from rpstudio.api import api
from tests.isolation import table

_BLANK = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>|\{(?:\w+:)?(\w+)\}")


@dataclass(frozen=True)
class Route:
    #: With `{name}` for each blank.
    path: str
    #: An API route has one. A page is tried with both GET and POST.
    method: str = ""

    def __str__(self):
        return f"{self.method} {self.path}".strip()


class Line(NamedTuple):
    heading: str
    name: str
    data: str


LINES = [
    Line(heading, *re.fullmatch(r"((?:[A-Z]+ )?\S+) ?(.*)", line).groups())
    for heading, text in vars(table).items()
    if heading.isupper() and isinstance(text, str)
    for line in text.strip().splitlines()
]


def all_routes():
    operations = [
        Route(_tidy(f"/api{path}"), method)
        for _, router in api._routers
        for path, view in router.path_operations.items()
        for operation in view.operations
        for method in operation.methods
    ]
    of_api = {route.path for route in operations}
    pages = {_tidy(path) for path in _paths(get_resolver(), "/")} - of_api
    return sorted([*map(Route, pages), *operations], key=lambda route: (route.path, route.method))


def _paths(resolver, prefix):
    for each in resolver.url_patterns:
        path = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        yield from _paths(each, path) if isinstance(each, URLResolver) else [path]


def _tidy(path):
    return _BLANK.sub(lambda blank: f"{{{blank[blank.lastindex]}}}", path)


def place(route):
    """None if the table lacks the route."""
    exact = (line for line in LINES if line.name == str(route))
    wide = (
        line for line in LINES if line.name[-1] == "*" and route.path.startswith(line.name[:-1])
    )
    line = next(chain(exact, wide), None)
    if line and line.heading == "EDITORS":
        return line._replace(heading="PRIVATE" if "{object_id}" in route.path else "SIGNED_IN")
    return line
