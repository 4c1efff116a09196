"""A scene is built from layers of overrides: the site's, a persona's, a group's, a session's."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args

from pydantic import ValidationError

from characters.core.scenes.options import Option, PresetKind
from characters.core.scenes.schema import OPTIONS, Scene
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _

#: What one layer changes, nested or by dotted path. A null leaves an option to those beneath.
Layer = Mapping[str, Any]

_PLUGINS = "plugins"
_GROUPS = {path.rpartition(".")[0] for path in OPTIONS if "." in path} | {_PLUGINS}
_PERSONAL = {path for path, option in OPTIONS.items() if option.personal}


class Origin(NamedTuple):
    value: Any
    #: None for the built-in default.
    layer: str | None


def merge(*layers: Layer | None) -> Scene:
    """The scene in force. Later layers win, and the last is the session's, even when empty."""
    values = {path: value for _index, path, value in _overrides(layers)}
    # Each layer was checked when it was saved, but one beneath it may have changed since.
    if _mispaired(values):
        values["toolcall.engine"] = values.get("context.engine", "standard")
    return Scene.model_validate(_nested(values))


def origins(layers: Mapping[str, Layer | None]) -> dict[str, Origin]:
    """For each option's path, its value under these named layers and the one that set it."""
    names, scene = list(layers), merge(*layers.values())
    set_by = {_option_path(path): names[index] for index, path, _v in _overrides(layers.values())}
    return {
        path: Origin(option.value_in(scene), set_by.get(path)) for path, option in OPTIONS.items()
    }


def patched(layer: Layer | None, patch: Layer) -> Layer:
    """The layer with these changes, for `check_overrides`. A null takes an override out."""
    changes = dict(_leaves(patch))
    replaced = tuple(f"{path}." for path in changes)
    kept = {path: value for path, value in _leaves(layer or {}) if not path.startswith(replaced)}
    return kept | changes


def check_overrides(layer: object, beneath: Iterable[Layer | None] = ()) -> dict[str, Any]:
    """Refuse a layer that cannot lie on those beneath it. Otherwise return it, ready to store."""
    if not isinstance(layer, Mapping):
        raise Refused(Problem("scene.not-an-object", _("A scene is a set of named options.")))
    given = dict(_leaves(layer))
    problems = [_unknown(path) for path in given if not _known(path)]
    values = {path: value for path, value in given.items() if _known(path) and value is not None}
    problems += [_not_a_group(path) for path in values if path in _GROUPS]
    values = {path: value for path, value in values.items() if path not in _GROUPS}
    try:
        Scene.model_validate(_nested(values))
    except ValidationError as invalid:
        problems += [_bad_value(".".join(map(str, error["loc"]))) for error in invalid.errors()]
    engines = [path for path in ("context.engine", "toolcall.engine") if path in values]
    if engines and _mispaired({path: v for _index, path, v in _overrides([*beneath, values])}):
        wording = _(
            "The narrative engines work only together. Set both context.engine and "
            "toolcall.engine to narrative, or neither."
        )
        problems.append(Problem("scene.engine-pairing", wording, path=engines[0]))
    refuse_errors(problems)
    return _nested(values)


def louder_keys(current: Scene, proposed: Scene, kind: PresetKind | None = None) -> list[str]:
    """The changed options that do not make the chat quieter or cheaper.

    Without the preset's kind, a prompt budget must be no larger for either kind.
    """
    kinds = [kind] if kind else get_args(PresetKind)

    def allowed(option: Option) -> bool:
        old, new = option.value_in(current), option.value_in(proposed)
        if new == old:
            return True
        if option.path == "context.standard.maxTokens":
            before, after = current.context.standard, proposed.context.standard
            return all(after.budget(k).max_tokens <= before.budget(k).max_tokens for k in kinds)
        if option.path in ("proactiveFromHour", "proactiveToHour"):
            return proposed.proactive_hours <= current.proactive_hours
        return bool(option.quieter and option.quieter.holds(new, old))

    return [path for path, option in OPTIONS.items() if not allowed(option)]


def _leaves(layer: Layer, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in layer.items():
        path = f"{prefix}{key}"
        if path in _GROUPS and isinstance(value, Mapping):
            yield from _leaves(value, f"{path}.")
        else:
            yield path, value


def _overrides(layers: Iterable[Layer | None]) -> Iterator[tuple[int, str, Any]]:
    stack = list(layers)
    for index, layer in enumerate(stack):
        for path, value in _leaves(layer or {}):
            if value is not None and (path not in _PERSONAL or index == len(stack) - 1):
                yield index, path, value


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for path, value in values.items():
        # A plugin's name may hold dots.
        *groups, key = path.split(".", 1 if _option_path(path) == _PLUGINS else -1)
        node = root
        for group in groups:
            node = node.setdefault(group, {})
        node[key] = value
    return root


def _option_path(path: str) -> str:
    return _PLUGINS if path.startswith(f"{_PLUGINS}.") else path


def _known(path: str) -> bool:
    return _option_path(path) in OPTIONS or path in _GROUPS


def _mispaired(values: Mapping[str, Any]) -> bool:
    narrative = [values.get(path) == "narrative" for path in ("context.engine", "toolcall.engine")]
    return any(narrative) and not all(narrative)


def _unknown(path: str) -> Problem:
    path = path[:100]
    known = {name.lower(): name for name in [*OPTIONS, *_GROUPS]}
    typed = path.lower().replace("_", "")
    misplaced = [name for name in known if name.endswith(f".{typed.rpartition('.')[2]}")]
    if close := get_close_matches(typed, known, 1, 0.75) or misplaced:
        wording = _("There is no option “%(key)s”. Did you mean “%(close)s”?")
        blanks = {"key": path, "close": known[close[0]]}
    else:
        wording, blanks = _("There is no option “%(key)s”."), {"key": path}
    return Problem("scene.unknown-key", wording, blanks, path=path)


def _not_a_group(path: str) -> Problem:
    example = next((name for name in OPTIONS if name.startswith(f"{path}.")), f"{path}.name")
    wording = _("“%(key)s” is a group of options, such as “%(example)s”.")
    return Problem("scene.bad-value", wording, {"key": path, "example": example}, path=path)


_EXPECTED = {
    "boolean": _("“%(key)s” must be true or false."),
    "switches": _("“%(key)s” must be true or false, for at most %(length)s plugins."),
    "integer": _("“%(key)s” must be a whole number from %(minimum)s to %(maximum)s."),
    "number": _("“%(key)s” must be a number from %(minimum)s to %(maximum)s."),
    "text": _("“%(key)s” must be text of at most %(length)s characters."),
    "choice": _("“%(key)s” must be one of: %(choices)s."),
}


def _bad_value(path: str) -> Problem:
    option = OPTIONS[_option_path(path)]
    blanks = {
        "key": path,
        "minimum": option.minimum,
        "maximum": option.maximum,
        "length": option.max_length,
        "choices": ", ".join(option.choices),
    }
    return Problem("scene.bad-value", _EXPECTED[option.type], blanks, path=path)
