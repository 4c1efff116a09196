"""Writes injections as lorebook entries, and rules as regex scripts."""

import re
from collections.abc import Iterator

from chatsettings.core.conditions import Terms
from chatsettings.core.patterns.matching import Pattern, escape, fill_names
from chatsettings.core.schema import Injection, Rule
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.lorebooks import BEFORE_THE_CHAT, LOGICS, SAME_NAMES
from rpstudio.transfer.core.macros.back import MACROS, translates_whole, with_macros
from rpstudio.transfer.core.scripts import SOURCES

PLACEMENTS = {source: number for number, source in SOURCES.items()}
AFTER_THE_DEFINITION, IN_THE_CHAT = 1, 4


def entry_of(injection: Injection) -> Json:
    is_constant = injection.keys is None and not injection.test
    is_deep = injection.depth >= BEFORE_THE_CHAT
    scan_depth = injection.scan_depth
    templates = filter(None, (injection.statements, injection.template))
    return {
        "comment": injection.title,
        "keys": [fill_names(key, MACROS) for key in injection.keys or _keys(injection.test)],
        "secondary_keys": [fill_names(key, MACROS) for key in injection.secondary_keys],
        "content": "".join(map(with_macros, templates)),
        "constant": is_constant,
        "selective": bool(injection.secondary_keys),
        "enabled": injection.enabled,
        "insertion_order": round(injection.order),
        "position": "after_char",
        "use_regex": False,
        "extensions": {
            **{name: getattr(injection, name) for name in SAME_NAMES if name != "order"},
            "position": AFTER_THE_DEFINITION if is_deep else IN_THE_CHAT,
            "depth": 0 if is_deep else injection.depth,
            "selectiveLogic": LOGICS.index(injection.secondary_logic),
            "case_sensitive": injection.keys_case_sensitive,
            "match_whole_words": injection.whole_words,
            "scan_depth": 2 * injection.recent_round_count if scan_depth is None else scan_depth,
            "probability": injection.probability,
            "useProbability": True,
            "group": ", ".join(injection.groups),
        },
    }


def _keys(test: Pattern | Terms | None) -> list[str]:
    """A condition as one regex key. Lookaheads say `&` and `!`, which a list of keys cannot."""
    if isinstance(test, Pattern):
        return [_slashed(test.source, test.flags)]
    if test and (words := _alternatives(test)):
        return words
    return [_slashed(f"^{_lookahead(test)}", "is")] if test else []


def _alternatives(terms: Terms | str) -> list[str] | None:
    if isinstance(terms, str):
        return [terms]
    inner = [_alternatives(operand) for operand in terms.operands]
    is_plain = terms.operator == "|" or (terms.operator == "&" and len(inner) == 1)
    return [word for words in inner for word in words or ()] if is_plain and all(inner) else None


def _lookahead(terms: Terms | str) -> str:
    if isinstance(terms, str):
        return f"(?=.*{escape(terms)})"
    inner = ("|" if terms.operator == "|" else "").join(map(_lookahead, terms.operands))
    return f"(?!{inner})" if terms.operator == "!" else f"(?:{inner})"


def _slashed(pattern: str, flags: str) -> str:
    escaped = re.sub(r"(\\.)|/", lambda found: found[1] or "\\/", pattern, flags=re.DOTALL)
    return f"/{escaped}/{flags}"


def scripts_of(rule: Rule) -> Iterator[Json]:
    """None for a rule that would do something else there than it does here."""
    shown, sent = "user" in rule.target_channels, "character" in rule.target_channels
    if (shown or sent) and translates_whole(rule.template):
        rewrites = rule.skips_imported and shown and sent
        search = fill_names(rule.search, MACROS) if rule.names_in_search else rule.search
        yield {
            "scriptName": rule.title,
            "findRegex": _slashed(search, "g" * rule.is_global + rule.flags),
            "replaceString": with_macros(rule.template),
            "trimStrings": list(rule.trim_strings),
            "placement": [PLACEMENTS[rule.source_type]],
            "disabled": not rule.enabled,
            "markdownOnly": shown and not rewrites,
            "promptOnly": sent and not rewrites,
            "runOnEdit": True,
            "substituteRegex": 2 if rule.names_in_search else 0,
            "minDepth": rule.min_depth or None,
            "maxDepth": rule.max_depth,
        }
