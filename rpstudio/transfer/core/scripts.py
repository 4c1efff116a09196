"""Regex scripts, as message rules."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import BeforeValidator

from chatsettings.core import checks
from chatsettings.core import limits as language_limits
from chatsettings.core.conditions import SLASHED_KEY
from chatsettings.core.failures import Failure
from chatsettings.core.language.places import Place
from chatsettings.core.patterns.matching import fill_names
from chatsettings.core.patterns.syntax import Parser
from chatsettings.core.schema import Rule
from chatsettings.core.shapes import EMPTY, read_part
from rpstudio.problems import Problem
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.foreign import Foreign, Json, Several, Text
from rpstudio.transfer.core.macros.translation import Macros
from rpstudio.transfer.core.markup import shown_as_panel

SOURCES = {1: "user", 2: "character", 3: "system"}
#: The placement that old files have in the place of `markdownOnly`.
DISPLAY = 0
FLAGS = {"s": "dotAll", "m": "multiLine", "u": "unicode"}
NAMES = {"user": "{{UserName}}", "char": "{{CharacterName}}"}
#: RisuAI's kinds of script, in SillyTavern's terms.
RISU_TYPES: dict[str, Json] = {
    "editinput": {"placement": [1]},
    "editoutput": {"placement": [2]},
    "editprocess": {"placement": [1, 2], "promptOnly": True},
    "editdisplay": {"placement": [1, 2], "markdownOnly": True},
}
#: What our own checks call a script's fields.
PATHS = {"search": "findRegex", "replace": "replaceString"}


class Script(Foreign):
    idle = frozenset({"id", "run_on_edit"})

    script_name: str = ""
    find_regex: str = ""
    replace_string: Text = ""
    trim_strings: Several[str] = []
    placement: Several[int] = [2]
    disabled: bool = False
    markdown_only: bool = False
    prompt_only: bool = False
    min_depth: int = -1
    max_depth: int = -1
    substitute_regex: Annotated[bool, BeforeValidator(lambda v: v in (2, "2") or v)] = False

    @classmethod
    def respelled(cls, data: Json) -> Json:
        """A script with no place ticked runs nowhere, unlike one that does not say."""
        return super().respelled(data) | ({"placement": []} if data.get("placement") == [] else {})


def from_risu(script: Json) -> Json:
    flags = script.get("flag") if script.get("ableFlag") else "g"
    flags = "".join(flag for flag in "gimsu" if flag in str(flags).partition("<")[0])
    return {
        "scriptName": script.get("comment"),
        "findRegex": f"/{script['in']}/{flags}" if script.get("in") else "",
        "replaceString": str(script.get("out") or "").replace("$&", "$0").replace("$n", "\n"),
        **RISU_TYPES.get(str(script.get("type")), {"disabled": True}),
    }


def rules_of(
    scripts: Sequence[object], macros: Macros, path: str = ""
) -> tuple[list[Json], list[Problem]]:
    """The rules, and why each script that cannot run was left out."""
    limits.require_count(len(scripts), language_limits.RULES, path or None)
    rules: list[Json] = []
    faults: list[Problem] = []
    for index, data in enumerate(scripts):
        script = Script.read(data, place := f"{path}[{index}]", macros.notes)
        title = script.script_name.strip() or f"#{index + 1}"
        script.note_unread(macros.notes)
        try:
            found = list(_faults(rule := _rule(script, title, macros)))
        except Failure as failure:
            found = [failure.problem.under(PATHS["replace"])]
        if found:
            faults += checks.about(Rule(title=title, search="_", replace=""), place, found)
        else:
            rules += _for_each_source(rule, script, macros)
    return rules, faults


def _rule(script: Script, title: str, macros: Macros) -> Json:
    slashed = SLASHED_KEY.fullmatch(script.find_regex.strip())
    pattern, flags = slashed.groups() if slashed else (script.find_regex, "")
    named = fill_names(pattern, NAMES) if script.substitute_regex else pattern
    is_displayed = script.markdown_only or DISPLAY in script.placement
    for_people = ["user"] if is_displayed or not script.prompt_only else []
    # The director is a model that reads the chat too.
    for_models = ["character", "system"] if script.prompt_only or not is_displayed else []
    try:
        groups = Parser(pattern, flags).groups if "$<" in script.replace_string else ()
    except Failure:
        groups = ()
    text = script.replace_string
    text = shown_as_panel(text, title, macros.notes) if for_people else text
    replace = macros.template(text, Place.RULE, groups)
    if "y" in flags:
        macros.notes.left_out("flag", _("The flag y does nothing here: %(names)s."), title)
    optional = {
        **{key: flag in flags for flag, key in FLAGS.items()},
        "minDepth": max(script.min_depth, 0),
        "trimStrings": [text for text in script.trim_strings if text],
        "namesInSearch": named != pattern,
        "skipsImported": not (is_displayed or script.prompt_only),
    }
    return {
        "title": title,
        "search": named,
        "replace": replace,
        "targetChannels": for_people + for_models,
        "enabled": not script.disabled,
        "caseSensitive": "i" not in flags,
        "global": "g" in flags,
        **{key: value for key, value in optional.items() if value},
        **({"maxDepth": script.max_depth} if script.max_depth >= 0 else {}),
    }


def _faults(rule: Json) -> Iterator[Problem]:
    if not rule["search"]:
        yield Problem("value.invalid", EMPTY, path=PATHS["search"])
        return
    checked, misshapen = read_part(Rule, rule)
    for problem in misshapen or checks.errors(checked, ()):
        path = PATHS.get(problem.path or "", problem.path)
        yield Problem(problem.code, problem.wording, problem.blanks, path=path)


def _for_each_source(rule: Json, script: Script, macros: Macros) -> list[Json]:
    places = set(script.placement) - {DISPLAY} or {1, 2} if script.placement else set()
    if places - SOURCES.keys():
        wording = _("Scripts work on messages alone here, not on lore or reasoning: %(names)s.")
        macros.notes.left_out("placement", wording, rule["title"])
    if not places:
        wording = _("These scripts have nothing to work on, and are switched off: %(names)s.")
        macros.notes.approximated("no-placement", wording, rule["title"])
    sources = [source for number, source in SOURCES.items() if number in places]
    # One that has no messages to work on is kept, switched off.
    return [rule | {"sourceType": source} for source in sources] or [rule | {"enabled": False}]
