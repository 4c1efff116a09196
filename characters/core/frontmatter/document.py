import re
from dataclasses import dataclass, replace

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode

from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

MAX_CHARS = 500_000
MAX_HEADER_CHARS = 50_000
MAX_DEPTH = 12
MAX_ALIASES = 100

# Three dashes over prose are a horizontal rule. Over a key or a comment, they open frontmatter.
_OPENING = re.compile(r"""\s*-{3,}[ \t]*\n(?=\s*(?:#|---|["']?[\w-]+["']? *[:：]))""")
_CLOSING = re.compile(r"^-{3,}[ \t]*(?:\n|\Z)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Document:
    #: The whole file, with plain line ends.
    source: str
    #: None without frontmatter.
    header: str | None = None
    header_start: int = 0
    body_start: int = 0

    @property
    def body(self) -> str:
        return self.source[self.body_start :]

    def in_header(self, problem: Problem, offset: int) -> Problem:
        return problem.at(self.source, self.header_start + offset)

    def compose(self) -> MappingNode:
        """The header as YAML nodes, which keep each value as it was typed, and its place."""
        try:
            self._check_limits()
            root = YAML().compose(self.header or "")
        except YAMLError as error:
            raise Refused(self._syntax_problem(error)) from None
        if root is not None and not isinstance(root, MappingNode):
            raise Refused(self._not_keys(root.start_mark.index))
        return root or MappingNode("tag:yaml.org,2002:map", [])

    def _check_limits(self) -> None:
        anchored: list[bool] = []
        aliases = 0
        for event in YAML().parse(self.header or ""):
            if isinstance(event, events.CollectionStartEvent):
                anchored.append(bool(event.anchor))
            elif isinstance(event, events.CollectionEndEvent):
                anchored.pop()
            elif isinstance(event, events.AliasEvent):
                # An alias inside something that is itself aliased multiplies without bound.
                aliases += MAX_ALIASES + 1 if any(anchored) else 1
            if len(anchored) > MAX_DEPTH or aliases > MAX_ALIASES:
                wording = _(
                    "The frontmatter is too intricate. It may nest %(depth)s levels deep and use "
                    "%(aliases)s aliases, none of them inside an anchor."
                )
                blanks = {"depth": MAX_DEPTH, "aliases": MAX_ALIASES}
                problem = Problem("character-md.too-complex", wording, blanks)
                raise Refused(self.in_header(problem, event.start_mark.index))

    def _syntax_problem(self, error: YAMLError) -> Problem:
        mark = getattr(error, "problem_mark", None)
        offset = mark.index if mark else getattr(error, "position", 0)
        wording = _(
            "The frontmatter cannot be read here (%(cause)s). Indent with spaces, put a space "
            "after each colon, and put quotes around text that holds a colon."
        )
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        problem = Problem("character-md.bad-yaml", wording, {"cause": cause})
        return self._wide_colon() or self.in_header(problem, offset)

    def _not_keys(self, offset: int) -> Problem:
        wording = _(
            "The frontmatter must be lines like “name: Mira”, with a space after the colon."
        )
        return self._wide_colon() or self.in_header(
            Problem("character-md.bad-yaml", wording), offset
        )

    def _wide_colon(self) -> Problem | None:
        found = re.search(r"^[ -]*[A-Za-z]+：", self.header or "", re.MULTILINE)
        wording = _("Write a plain colon and a space here, in place of the full-width “：”.")
        return found and self.in_header(Problem("character-md.bad-yaml", wording), found.end() - 1)


def split_document(source: str) -> Document:
    if len(source) > MAX_CHARS:
        wording = _("The text has more than %(limit)s characters.")
        raise Refused(Problem("character-md.too-large", wording, {"limit": MAX_CHARS}))
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    opening = _OPENING.match(source)
    if not opening:
        return Document(source)
    document = Document(source, header_start=opening.end())
    closing = _CLOSING.search(source, opening.end())
    if not closing:
        wording = _("The frontmatter that starts here is never closed. End it with a line of ---.")
        problem = Problem("character-md.unclosed-frontmatter", wording)
        raise Refused(problem.at(source, source.index("-")))
    header = source[opening.end() : closing.start()]
    if len(header) > MAX_HEADER_CHARS:
        wording = _("The frontmatter has more than %(limit)s characters.")
        problem = Problem("character-md.too-large", wording, {"limit": MAX_HEADER_CHARS})
        raise Refused(document.in_header(problem, 0))
    return replace(document, header=header, body_start=closing.end())
