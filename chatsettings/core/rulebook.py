"""A chat's settings, joined in mount order."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, get_args

from chatsettings.core.chains import Chain, MountedRule, Origin
from chatsettings.core.checks import templates_of
from chatsettings.core.failures import Failure, warning
from chatsettings.core.language.rendering import no_field
from chatsettings.core.language.templates import Assignment
from chatsettings.core.language.values import Value
from chatsettings.core.lore import Entry, Lore
from chatsettings.core.schema import Channel, Setting, Source, StateField, digest
from chatsettings.core.state import Effect, State
from rpstudio.problems import Problem, refuse_errors
from rpstudio.problems import gettext_noop as _


class Rulebook:
    """It never changes, so threads may share it. `ids` name the settings in stalls and traces.

    `guests` are the ids of those that a person brought to somebody else's character. A guest that
    names one of the others' hidden fields could reveal or change it, and is left out.
    """

    def __init__(
        self,
        settings: Sequence[Setting] = (),
        ids: Sequence[object] = (),
        guests: Collection[object] = (),
    ) -> None:
        self.guests = guests
        mounts = list(zip(ids or range(len(settings)), settings, strict=True))
        hosts = (setting for key, setting in mounts if key not in guests)
        secrets = {f.id for setting in hosts for f in setting.fields if f.visibility == "hidden"}
        self._barred = {key: one for key, one in mounts if key in guests and secrets & _names(one)}
        self._mounts = [(key, setting) for key, setting in mounts if key not in self._barred]
        self.settings = [setting for _key, setting in self._mounts]
        fields: dict[str, StateField] = {}
        for setting in self.settings:
            for field in setting.fields:
                fields.setdefault(field.id, field)
        self.fields: Mapping[str, StateField] = MappingProxyType(fields)
        self.domains = {name: field.domain for name, field in fields.items()}

        rules = [
            MountedRule(rule, Origin(setting_id, setting.name, index, rule.title))
            for setting_id, setting in self._mounts
            for index, rule in enumerate(setting.rules)
            if rule.enabled
        ]
        self._chains: dict[tuple[str, str], Chain] = {}
        self._edges: dict[str, list[int]] = {}
        for channel in get_args(Channel):
            targeting = [one for one in rules if channel in one.rule.target_channels]
            self._edges[channel] = sorted(set(_depth_edges(targeting)))
            for source in get_args(Source):
                own = (one for one in targeting if one.rule.source_type == source)
                self._chains[source, channel] = Chain(own, self.domains)

        #: Whether two people can see one message differently.
        self.reads_reader = any(chain.reads_reader for chain in self.chains("user"))

    @cached_property
    def without_guests(self) -> "Rulebook":
        hosts = {key: setting for key, setting in self._mounts if key not in self.guests}
        return Rulebook(list(hosts.values()), list(hosts)) if self.guests else self

    @cached_property
    def lore(self) -> Lore:
        return Lore(
            Entry(injection, setting, Origin(setting_id, setting.name, index, injection.title))
            for setting_id, setting in self._mounts
            for index, injection in enumerate(setting.injections)
            if injection.enabled
        )

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the settings, and is the same in every process."""
        return digest([(key, setting.fingerprint) for key, setting in self._mounts], size=12)

    @cached_property
    def edition(self) -> str:
        """Changes with whatever decides how a message reads. Empty if there are no rules."""
        has_rules = any(chain.rules for chain in self._chains.values())
        return digest(self.without_injections(), size=16) if has_rules else ""

    def without_injections(self) -> list[tuple[str, dict[str, Any]]]:
        """Each setting's id, with a document of its fields and rules."""
        parts = {"version", "name", "fields", "rules"}
        return [
            (
                str(key),
                one.model_dump(mode="json", include=parts, by_alias=True, exclude_unset=True),
            )
            for key, one in self._mounts
            if one.fields or one.rules
        ]

    @property
    def weight(self) -> int:
        return sum(setting.weight for setting in self.settings)

    @property
    def warnings(self) -> list[Problem]:
        """What is wrong with mounting these settings together."""
        barred = _("%(setting)s is switched off here: it uses a field that this character hides.")
        differs = _("%(setting)s defines %(id)s differently. The one mounted first counts.")
        return [warning("mount.barred", barred, setting=s.name) for s in self._barred.values()] + [
            warning("mount.field-differs", differs, setting=setting.name, id=field.id)
            for setting in self.settings
            for field in setting.fields
            if field.model_dump() != self.fields[field.id].model_dump()
        ]

    def chain(self, source: str, channel: str) -> Chain:
        return self._chains[source, channel]

    def chains(self, channel: str) -> list[Chain]:
        return [self._chains[source, channel] for source in get_args(Source)]

    def rules_key(self, channel: str, reader: str) -> str:
        """Changes with the rules that this reader's views pass, and with nothing else."""
        is_named = any(chain.reads_reader for chain in self.chains(channel))
        return self._rule_keys[channel] + (digest(reader) if is_named else "")

    @cached_property
    def _rule_keys(self) -> dict[str, str]:
        return {
            channel: digest([one.key for chain in self.chains(channel) for one in chain.rules])
            for channel in get_args(Channel)
        }

    def view_key(self, channel: str) -> str:
        """What to keep one channel's views under. Injections and other channels leave it alone."""
        return self._view_keys[channel]

    @cached_property
    def _view_keys(self) -> dict[str, str]:
        fields = [(name, field.domain, field.default) for name, field in self.fields.items()]
        return {
            channel: digest(rules, fields, bool(self.edition), size=12)
            for channel, rules in self._rule_keys.items()
        }

    def depth_band(self, channel: str, depth: int) -> int:
        """A message reads the same at all depths of one band. The newest message has depth 0."""
        return bisect_right(self._edges[channel], depth)

    def deepest(self, channel: str) -> int:
        """From this depth on, no view changes any more."""
        return max(self._edges[channel], default=0)

    def values(self, state: State) -> dict[str, Value]:
        """Each field's value. One that its field can no longer hold reads as the default.

        The state keeps it all the same, so it is back when the definition is changed back.
        """
        kept = state.values
        return {
            name: field.fit_or(kept[name], field.default) if name in kept else field.default
            for name, field in self.fields.items()
        }

    def edit(self, state: State, values: Mapping[str, object]) -> Effect:
        """A person's or the director's edit. Raises `Refused` unless every value fits.

        It does not depend on `state`, which is why it can be replayed on any other.
        """
        changes, problems = {}, []
        for name, value in values.items():
            try:
                if name.lower() not in self.fields:
                    raise no_field(name)
                changes[name.lower()] = self.domains[name.lower()].fit(value)
            except Failure as failure:
                problems.append(failure.problem.under(name))
        refuse_errors(problems)
        return self.changing(changes)

    def changing(self, changes: Mapping[str, Value]) -> Effect:
        defaults = {name: self.fields[name].default for name in changes}
        return Effect(changes, {name: d for name, d in defaults.items() if d is not None})


def _names(setting: Setting) -> set[str]:
    """Every field that it defines, reads or sets."""
    names = {field.id for field in setting.fields}
    for part in setting.rules_and_injections:
        for _key, template, _place in templates_of(part):
            names |= template.names | {node.field for node in template.every(Assignment)}
    return names


def _depth_edges(rules: Sequence[MountedRule]) -> Iterator[int]:
    for one in rules:
        if one.rule.min_depth:
            yield one.rule.min_depth
        if one.rule.max_depth is not None:
            yield one.rule.max_depth + 1
