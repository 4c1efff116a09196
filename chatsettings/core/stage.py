"""A chat in memory, played one step at a time: what a rehearsal runs on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field

from chatsettings.core.failures import for_trace
from chatsettings.core.injections import inject
from chatsettings.core.language.evaluation import lot
from chatsettings.core.messages import View, read, write
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import Effect, State
from chatsettings.core.variables import MEMORY_READER, Message, PromptVariables
from rpstudio.problems import Refused

Result = dict[str, Any]


class Step(BaseModel):
    """One of `say`, `set`, `request` and `undo`."""

    say: Annotated[str, Field(max_length=100_000)] | None = None
    by: str | None = None
    set: dict[str, Any] | None = None
    request: str | None = None
    fails: bool = False
    undo: Annotated[int, Field(ge=0)] | None = None
    random: Annotated[float, Field(ge=0, le=1)] | None = None
    expect: dict[str, Any] | None = None


class Script(BaseModel):
    settings: list[Any] = []
    user: str = "User"
    characters: Annotated[list[str], Field(max_length=50)] = ["Character"]
    now: AwareDatetime | None = None
    language: str = "en"
    context_tokens: int = Field(32_000, alias="contextTokens")
    steps: Annotated[list[Step], Field(max_length=2_000)]


class Said(NamedTuple):
    source: str
    text: str


@dataclass(eq=False)
class Event:
    effect: Effect
    #: The state after it.
    state: State
    is_edit: bool = False
    #: Only for a message that was stored.
    message: Message | None = None
    stalled: Sequence[str] = ()
    #: For a character's message, the request that produced it.
    request: "Event | None" = None
    #: The character views so far, by reader and depth band.
    views: dict[tuple[str, int], str] = field(default_factory=dict)


class Stage:
    def __init__(self, book: Rulebook, script: Script, now: datetime) -> None:
        self.book = book
        self.script = script
        self.now = now
        self.events: list[Event] = []
        self.unanswered: dict[str, Event] = {}
        self.played = 0

    @property
    def state(self) -> State:
        return self.events[-1].state if self.events else State()

    def play(self, step: Step) -> Result:
        self.played += 1
        random = lot("rehearsal", self.played) if step.random is None else step.random
        if step.say is not None:
            result = self.say(step.say, step.by or self.script.user, random)
        elif step.request is not None:
            result = self.request(step.request, random, fails=step.fails)
        elif step.set is not None:
            result = self.edit(step.set)
        else:
            result = self.undo(step.undo or 0)
        return {
            **result,
            "state": self.book.values(self.state),
            "pending": sorted(self.state.pending),
        }

    def record(self, effect: Effect, *, is_edit: bool = False) -> Event:
        self.events.append(Event(effect, self.state.after(effect), is_edit))
        return self.events[-1]

    def say(self, text: str, sender: str, random: float) -> Result:
        user, characters = self.script.user, self.script.characters
        source = "user" if sender == user else "character" if sender in characters else "system"
        partner = characters[0] if characters else ""
        message = Message(
            source, sender, text, self.now, self.script.language, random, user, partner
        )
        written = write(
            self.book, self.state, message, writer=user, people=[user], characters=characters
        )
        event = self.record(written.effect)
        event.request = self.unanswered.pop(sender, None)
        result = {"stored": not written.delete, "stop": written.stop, "rules": written.steps}
        if written.delete:
            return result
        if source == "user":
            self.unanswered.clear()
        event.message, event.stalled = message, written.stalled
        views = {
            "user": self.view(event, "user", user),
            "system": self.view(event, "system", ""),
            "speech": self.view(event, "speech", ""),
            "memory": self.view(event, "character", MEMORY_READER),
        }
        theirs = {name: self.view(event, "character", name) for name in characters}
        return {
            **result,
            "views": _each(views, theirs, "text"),
            "traces": _each(views, theirs, "steps"),
        }

    def view(self, event: Event, channel: str, reader: str, depth: int = 0) -> View:
        """A view that lacks a stalled rule is for its sender, and for the creator who rehearses."""
        assert event.message
        view = read(
            self.book, event.message, event.state, event.effect, channel, reader,
            depth=depth, stalled=event.stalled, traced=True,
        )  # fmt: skip
        event.stalled = view.outcome
        withheld = view.stalls and channel != "user" and reader != event.message.sender
        return View("", view.stalls, view.outcome, view.steps) if withheld else view

    def request(self, character: str, random: float, *, fails: bool) -> Result:
        stored = [(event, event.message) for event in self.events if event.message]
        history = []
        for index, (event, message) in enumerate(stored):
            depth = len(stored) - 1 - index
            if (key := (character, self.book.depth_band("character", depth))) not in event.views:
                event.views[key] = self.view(event, "character", character, depth).text
            if event.views[key]:
                history.append(Said(message.source, event.views[key]))
        variables = PromptVariables(self.script.user, character, self.now, self.script.language)
        injected = inject(
            self.book, self.state, history, variables,
            reader=character, random=random, context_tokens=self.script.context_tokens, seed="",
        )  # fmt: skip
        if not fails:
            self.unanswered[character] = self.record(injected.effect)
        return {
            "injections": [asdict(injection) for injection in injected.injections],
            "history": [said.text for said in history],
            "failures": list(injected.failures),
        }

    def edit(self, values: dict[str, Any]) -> Result:
        try:
            self.record(self.book.edit(self.state, values), is_edit=True)
        except Refused as refusal:
            return {"failures": [for_trace(problem) for problem in refusal.problems]}
        return {}

    def undo(self, count: int) -> Result:
        """Of what came after the first message that is taken back, only manual edits survive."""
        stored = [index for index, event in enumerate(self.events) if event.message]
        if not count or not stored:
            return {}
        cut = stored[-count:][0]
        earlier, later = self.events[:cut], self.events[cut:]
        answered = {event.request for event in later}
        self.events = [e for e in earlier if e not in answered] + [e for e in later if e.is_edit]
        self.unanswered.clear()
        state = State()
        for event in self.events:
            state = event.state = state.after(event.effect)
        return {}


def _each(views: dict[str, View], theirs: dict[str, View], attribute: str) -> Result:
    characters = {name: getattr(view, attribute) for name, view in theirs.items()}
    return {key: getattr(view, attribute) for key, view in views.items()} | {
        "characters": characters
    }
