"""What all the texts of one file have in common."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core.macros.pieces import (
    Code,
    Pieces,
)
from rpstudio.transfer.core.macros.variables import Constant, Variable, field_id
from rpstudio.transfer.core.notes import Notes


@dataclass
class Source:
    notes: Notes
    #: What `{{char}}` stands for. If it is empty, that is whoever is replying.
    character: str = ""
    #: Macros that stand for other text of the same file, such as `description`.
    texts: Mapping[str, str] = field(default_factory=dict)
    #: From `optional_in`.
    optional: Set[str] = frozenset()
    #: Without state to keep them in, variables are constants.
    has_state: bool = True
    variables: dict[str, Variable | Constant] = field(default_factory=dict)

    def variable(self, name: str, *, is_global: bool) -> Variable | Constant:
        if is_global and self.has_state:
            wording = _("Global variables belong to each chat alone here: %(names)s.")
            self.notes.approximated("global-variable", wording, name)
        new = Variable(name, name in self.optional) if self.has_state else Constant()
        return self.variables.setdefault(field_id(name), new)

    def note_tested(self, test: Pieces) -> None:
        """A variable that is tested for words such as "off" is no number field."""
        match test:
            case [Code(name)] if isinstance(variable := self.variables.get(name), Variable):
                variable.holds_text = True

    def note_unknown(self, macro: str) -> None:
        wording = _("These macros mean nothing here, and stay as text: %(names)s.")
        self.notes.approximated("macro", wording, macro)
