"""Changes values in frontmatter, and leaves its comments, order and other keys as they are."""

import re
from collections.abc import Mapping
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from characters.core.frontmatter.document import Document
from characters.core.frontmatter.fields import COMMAS
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

#: Older YAML readers take 22:30 for a number and "off" for false.
_MISREAD = re.compile(r"^\d+:\d|^(?:on|off|yes|no)$", re.IGNORECASE)


def header_values(document: Document) -> dict[str, Any]:
    """The frontmatter as dicts, lists and texts. Each number is the text that was typed."""
    return _plain(document.compose())


def with_values(document: Document, values: Mapping[str, Any]) -> str:
    """The header with these values. Mappings merge, lists replace, and None removes a key."""
    before = header_values(document)
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        header = yaml.load(document.header or "")
    except (YAMLError, ValueError, TypeError, KeyError) as error:
        wording = _("The form cannot change this frontmatter (%(cause)s). Edit the source.")
        cause = getattr(error, "problem", error)
        raise Refused(Problem("character-md.bad-yaml", wording, {"cause": cause})) from None
    comments_alone = (document.header or "") if header is None else ""
    header = _updated_mapping(header or CommentedMap(), before, values)
    text = StringIO()
    if header:
        yaml.dump(header, text)
    written = comments_alone + text.getvalue()
    unchanged = _plain(Document(written, written).compose()) == before
    return (document.header or "") if unchanged else written


def _plain(node: Node) -> Any:
    if isinstance(node, MappingNode):
        return {str(_plain(key)): _plain(value) for key, value in node.value}
    if isinstance(node, SequenceNode):
        return [_plain(item) for item in node.value]
    return None if str(node.tag).endswith(":null") else node.value


def _updated(old: Any, typed: Any, new: Any) -> Any:
    """`old` is the loaded value, with its comments, and `typed` is the same as plain text."""
    if new == typed:
        return old
    if isinstance(new, Mapping):
        old, typed = (old, typed) if isinstance(typed, dict) else (CommentedMap(), {})
        return _updated_mapping(old, typed, new)
    if isinstance(new, list | tuple):
        old, typed = (old, typed) if isinstance(typed, list) else (CommentedSeq(), [])
        return _updated_list(old, typed, new)
    if isinstance(new, float) and new.is_integer():
        return int(new)
    if isinstance(new, str) and (_MISREAD.search(new) or COMMAS.search(new)):
        return DoubleQuotedScalarString(new)
    return new


def _updated_mapping(old: Any, typed: dict[str, Any], new: Mapping[str, Any]) -> Any:
    # What an alias shares must not change under its other name.
    result = old.copy() if old.yaml_anchor() else old
    for key, value in new.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = _updated(result.get(key), typed.get(key), value)
    return result


def _updated_list(old: Any, typed: list[Any], new: list[Any] | tuple[Any, ...]) -> Any:
    """A row keeps its comments and unknown keys wherever it moves, by its `key`."""

    def identity(item: Any) -> str:
        return str(item.get("key") if isinstance(item, Mapping) else item)

    places = {identity(item): index for index, item in enumerate(typed)}
    result = CommentedSeq()
    for item in new:
        index = places.pop(identity(item), None)
        if index is None:
            result.append(_updated(None, None, item))
            continue
        if index in old.ca.items:
            result.ca.items[len(result)] = old.ca.items[index]
        result.append(_updated(old[index], typed[index], item))
    if not any(isinstance(item, Mapping) for item in new) and (not old or old.fa.flow_style()):
        result.fa.set_flow_style()
    return result
