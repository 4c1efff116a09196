"""What the judge of a group's atmosphere is asked, and what is made of its answer."""

from collections.abc import Iterable

from pydantic import BaseModel, Field, ValidationError

from sessions.speaking.core.events import Character


class _Verdict(BaseModel):
    score: float = Field(ge=0, le=1)


def instructions(character: Character, description: str) -> str:
    topics = ", ".join((*character.keywords, *character.interests))
    lines = [
        f"{character.name} is in a group chat, and nobody has called them. {description}".strip(),
        f"They care about: {topics}." if topics else "",
        "Read the newest messages and rate how natural it would be for them to join in now: "
        "0 if it would intrude, 1 if their silence would be odd. Most moments rate low.",
        'Answer with one JSON object, such as {"score": 0.2}.',
    ]
    return "\n".join(filter(None, lines))


def as_script(messages: Iterable[tuple[str, str]]) -> str:
    """Senders and texts. Indented, so that nobody's words pass for the start of another's line."""
    return "\n".join("\n  ".join(f"{sender}: {text}".splitlines()) for sender, text in messages)


def read_score(answer: str) -> float | None:
    try:
        return _Verdict.model_validate_json(answer).score
    except ValidationError:
        return None
