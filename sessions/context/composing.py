"""Fills a turn's prompt with what every engine sends: persona, people, injections and notice."""

from collections.abc import Sequence
from typing import Any

from chatsettings.core.injections import inject
from chatsettings.core.prompts import Place, PromptVariables, render_prompt
from rpstudio.llm.models import SamplingProfile
from sessions import dice
from sessions.context.transcript import Line
from sessions.ledger.reading import Reader, view
from sessions.models import Entry, Member
from sessions.speaking.core import turn_notice
from sessions.speaking.waking import circumstances
from sessions.stage import Stage
from sessions.turns.play import Play

_GO_ON = "Carry on with your last message from exactly where it stops. Repeat none of it."


def variables_for(stage: Stage, person: Member, target: str, **facts: Any) -> PromptVariables:
    now = stage.now.astimezone(stage.host.user.zone)
    return PromptVariables(
        user=person.name, target=target, now=now, language=person.user.language, **facts
    )


def compose(play: Play, history: Sequence[Line]) -> None:
    stage, prompt, name = play.stage, play.prompt, str(play.seat)
    group, profile = stage.session.group, _profile(play)
    messages = [line for line in history if line.kind == Entry.Kind.MESSAGE]

    def rendered(source: str, place: Place = Place.PERSONA_PROMPT, target: str = name) -> str:
        variables = variables_for(stage, stage.host, target, **prompt.facts)
        text, effect = render_prompt(
            source, place, variables, stage.book, stage.state, seed=stage.seed
        )
        prompt.effect += effect
        return text

    prompt.stable |= {
        "opening": rendered(profile.opening_prompt) if profile else "",
        "persona": rendered(play.preset.system),
        "group": rendered(group.prompt, Place.GROUP_PROMPT, group.name) if group else "",
        "company": _company(play),
        "protocol": play.protocol.instructions(),
    }
    prompt.changing |= {
        "context": rendered(play.preset.context),
        "note": stage.session.note,
        "closing": rendered(profile.closing_prompt) if profile else "",
    }
    injected = inject(
        stage.book,
        stage.state,
        messages,
        variables_for(stage, play.person, name, **prompt.facts),
        reader=name,
        random=dice.random(),
        seed=stage.seed,
        context_tokens=prompt.tokens,
    )
    prompt.injections += injected.injections
    prompt.effect += injected.effect
    play.trace["injection_failures"] = list(injected.failures)
    prompt.first_random = dice.random()
    if profile:
        prompt.sampling = profile.sampling
    _give_notice(play, messages)


def _profile(play: Play) -> SamplingProfile | None:
    chosen = play.turn.options.get("profile") or play.stage.session.profile_id
    return SamplingProfile.objects.filter(pk=chosen).first() if chosen else None


def _company(play: Play) -> str:
    stage, lines = play.stage, []
    if not stage.is_private:
        others = [*stage.members, *(seat for seat in stage.cast if seat != play.seat)]
        lines.append(
            f"You are {play.seat}, in a chat with {', '.join(map(str, others))}. "
            f"Each of their lines starts with their name. Write only what {play.seat} says and "
            "does, without a name in front."
        )
    lines += [
        f"About {member.name}: {member.identity.description}"
        for member in stage.members
        if member.identity and member.identity.description
    ]
    return "\n".join(lines)


def _give_notice(play: Play, messages: Sequence[Line]) -> None:
    stage, prompt, options = play.stage, play.prompt, play.turn.options
    # A card alone with one person gets no clock: its story keeps a time of its own.
    if play.preset.kind == "character" or not stage.is_private:
        others = [line for line in messages[-10:] if line.seat_id != play.seat.pk]
        asked = [line for line in others if line.author_id == play.turn.asked_by_id]
        answered = (asked or others)[-1] if others else None
        notice = turn_notice(
            play.turn.occasion,
            *circumstances(stage, play.seat),
            stage.now,
            speaker=answered.sender if answered else play.person.name,
            quote=answered.text if answered and play.turn.keeps_busy else "",
            about=options.get("about", ""),
            recent_speakers=tuple(dict.fromkeys(line.sender for line in others)),
        )
        prompt.notice.append(notice)
    if "continues" in options:
        prompt.continues = earlier = stage.session.entries.get(seq=options["continues"])
        prompt.continued_text = view(stage, earlier, Reader.character(play.seat), 0).safe_text
        prompt.first_random = earlier.random
        prompt.notice.append(_GO_ON)
    elif messages and messages[-1].seat_id == play.seat.pk and play.turn.is_owed:
        prompt.notice.append("Nobody has answered. Go on, without repeating yourself.")
    if instruction := options.get("instruction"):
        prompt.notice.append(f"For this reply: {instruction}")
