from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, get_args

from characters.core.frontmatter import Document, Fields, split_document
from characters.core.presets.sections import DIRECTIVES, directives, section_texts
from characters.core.presets.times import read_rhythm
from characters.core.rhythm import Rhythm
from characters.core.scenes import PresetKind, Scene, Thinking, ToolMode
from characters.core.status import Variable, variables_in_force
from characters.core.status.declarations import read_variables
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _

ActionKind = Literal["sticker", "poke", "react"]

_MOST_PROBLEMS = 100


@dataclass(frozen=True, slots=True)
class PresetText:
    kind: PresetKind
    # The four sections of the body, as template source.
    persona: str = ""
    style: str = ""
    example: str = ""
    context: str = ""
    name: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    nicks: tuple[str, ...] = ()
    interests: tuple[str, ...] = ()
    mute_phrases: tuple[str, ...] = ()
    rhythm: Rhythm = field(default_factory=Rhythm)
    status: tuple[Variable, ...] = ()
    elements: tuple[ActionKind, ...] = ()
    think: Thinking = "native"
    mode: ToolMode = "delegate"
    warnings: tuple[Problem, ...] = ()

    @property
    def system(self) -> str:
        """The sections that open the prompt, in their order. `context` belongs near its end."""
        return "\n\n".join(filter(None, (self.persona, self.style, self.example)))

    def thinking(self, scene: Scene) -> Thinking:
        return self.think if scene.think == "auto" else scene.think

    def tool_mode(self, scene: Scene) -> ToolMode:
        return self.mode if scene.toolcall.mode == "auto" else scene.toolcall.mode

    def variables(self, scene: Scene) -> tuple[Variable, ...]:
        return variables_in_force(self.status, scene) if self.kind == "character" else ()


def parse_preset(source: str) -> PresetText:
    """Raises Refused with every problem, each at its line in `source`."""
    document = split_document(source)
    texts = section_texts(document)
    preset = PresetText(
        "plain" if document.header is None else "character",
        texts["persona"],
        texts["style"],
        texts["example"],
        texts["context"],
    )
    problems: list[Problem] = []
    if document.header is not None:
        try:
            preset = _with_header(preset, Fields(document, document.compose(), problems))
        except Refused as refused:
            problems += refused.problems
    problems += islice(_unknown_directives(document), _MOST_PROBLEMS)
    problems.sort(key=lambda problem: (problem.line or 0, problem.column or 0))
    return replace(preset, warnings=tuple(refuse_errors(problems)))


def _with_header(preset: PresetText, header: Fields) -> PresetText:
    rhythm = header.group("rhythm")
    switched_off = header.text("think").lower() == "false"
    preset = replace(
        preset,
        name=header.text("name"),
        description=header.text("description"),
        keywords=header.texts("keywords"),
        nicks=header.texts("nick"),
        interests=header.texts("interests"),
        mute_phrases=header.texts("mute"),
        rhythm=read_rhythm(rhythm) if rhythm else Rhythm(),
        status=read_variables(header),
        elements=_elements(header),
        think="off" if switched_off else header.choice("think", get_args(Thinking)) or preset.think,
        mode=header.choice("mode", get_args(ToolMode)) or preset.mode,
    )
    header.warn_of_unread()
    return preset


def _elements(header: Fields) -> tuple[ActionKind, ...]:
    declared = [name.lower() for name in header.texts("elements")]
    known = get_args(ActionKind)
    for name in declared:
        if name not in known:
            wording = _("The element “%(name)s” has no effect. The elements are: %(known)s.")
            header.complain(
                "elements",
                wording,
                code="unknown-element",
                severity="warning",
                name=name[:80],
                known=", ".join(known),
            )
    return tuple(kind for kind in known if kind in declared)


def _unknown_directives(document: Document) -> Iterator[Problem]:
    wording = _("“@%(name)s” is not a directive. Use @style, @example or @context.")
    # In a card's text, such a comment is the card's own business.
    severity: Literal["error", "warning"] = "warning" if document.header is None else "error"
    for name, found in directives(document):
        if name not in DIRECTIVES:
            problem = Problem("character-md.unknown-directive", wording, {"name": name}, severity)
            yield problem.at(document.source, found.start())
