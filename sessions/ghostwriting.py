"""Drafts a person's next message, for them to look over."""

from django.utils.translation import gettext

from rpstudio.accounts.rates import throttle
from rpstudio.llm.client import complete_now
from rpstudio.llm.core.calls import Purpose, Request, Sampling
from rpstudio.llm.core.errors import ModelError, explain
from rpstudio.llm.routing import route_for
from rpstudio.problems import Problem, Refused
from sessions.access import Visit
from sessions.context.transcript import transcript
from sessions.ledger.reading import Reader

RECENT_CHARACTERS = 8000


def suggest_reply(chat: Visit, hint: str = "") -> str:
    """The model reads only what the person can, so the draft gives no secret away."""
    throttle(chat.user, "message")
    member = chat.member
    lines = transcript(chat, Reader.person(member), None, characters=RECENT_CHARACTERS)
    task = [
        f"Write the next message of {member.name} in this role-play chat, in their voice and in "
        "the chat's language. Keep it about as long as their earlier ones. Give the message alone, "
        "with no name in front, and do not speak for anyone else."
    ]
    if member.identity and member.identity.description:
        task.append(f"About {member.name}: {member.identity.description}")
    story = [f"{line.sender}: {line.text}" for line in lines if line.kind == "message"]
    story.append(f"(Now {member.name} writes." + (f" Their idea: {hint})" if hint else ")"))
    messages = [
        {"role": "system", "content": "\n\n".join(task)},
        {"role": "user", "content": "\n\n".join(story)},
    ]
    request = Request(
        Purpose.ASSISTANT, messages, sampling=Sampling(max_tokens=600), thinking=False
    )
    route = route_for(chat.user, chat.session.model, confidential=chat.session.is_room)
    try:
        text = complete_now(route, request).text
    except ModelError as error:
        wording = explain(error.cause, gettext).replace("%", "%%")
        raise Refused(Problem(f"model.{error.cause.value}", wording)) from None
    return text.strip().removeprefix(f"{member.name}:").strip()
