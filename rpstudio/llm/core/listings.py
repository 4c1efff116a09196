"""Reads a provider's list of its models, with whatever it says about each."""

import json
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.money import MILLION, Prices

_WINDOW_FIELDS = ("context_length", "max_model_len", "context_window", "max_input_tokens")


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    context_window: int | None = None
    accepts_images: bool | None = None
    #: In US dollars.
    prices: Prices | None = None


def read_listing(body: str) -> list[Listed]:
    try:
        found = json.loads(body)
        models = [
            _listed(row) for row in (found if isinstance(found, list) else found["data"] or ())
        ]
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        raise ModelError(Cause.WRONG_ADDRESS) from None
    return sorted(models, key=lambda model: model.id.casefold())


def _listed(row: dict[str, Any]) -> Listed:
    windows = (row.get(name) for name in _WINDOW_FIELDS)
    inputs = (row.get("architecture") or {}).get("input_modalities")
    return Listed(
        row["id"].removeprefix("models/"),
        next((size for size in windows if isinstance(size, int) and 1024 <= size < 2**31), None),
        "image" in inputs if inputs else None,
        _prices(row.get("pricing") or {}),
    )


def _prices(per_token: dict[str, Any]) -> Prices | None:
    names = ("prompt", "completion", "input_cache_read", "input_cache_write")
    read, written, *cached = (_per_million(per_token.get(name)) for name in names)
    return None if read is None or written is None else Prices(read, written, *cached)


def _per_million(price: object) -> Decimal | None:
    try:
        total = round(Decimal(str(price)) * MILLION, 6)
        # A router whose price depends on where it sends each call gives -1.
        return total if 0 <= total < MILLION else None
    except InvalidOperation:
        return None
