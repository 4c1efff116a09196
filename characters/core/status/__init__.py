"""Status variables: a character's changing moods, numbers and memories."""

from characters.core.status.computing import compute, names_used
from characters.core.status.prompts import describe_variables, status_text
from characters.core.status.totals import Stored, add_change, amount_to, read, take_back
from characters.core.status.variables import (
    MEMORY_KEYS,
    Decay,
    Scope,
    Value,
    Variable,
    Visibility,
    Writer,
    rounded,
    variables_in_force,
)
from characters.core.status.writing import Change, Reader, StatusLine, Written, apply_lines

__all__ = [
    "MEMORY_KEYS",
    "Change",
    "Decay",
    "Reader",
    "Scope",
    "StatusLine",
    "Stored",
    "Value",
    "Variable",
    "Visibility",
    "Writer",
    "Written",
    "add_change",
    "amount_to",
    "apply_lines",
    "compute",
    "describe_variables",
    "names_used",
    "read",
    "rounded",
    "status_text",
    "take_back",
    "variables_in_force",
]
