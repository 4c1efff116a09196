from typing import Any

from sessions.ledger.writing import storable


def storable_json(value: Any) -> Any:
    """`storable`, for every text in a value that a model or a tool had a hand in."""
    if isinstance(value, dict):
        return {key: storable_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [storable_json(each) for each in value]
    return storable(value) if isinstance(value, str) else value
