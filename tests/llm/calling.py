"""Shorthand for the tests of the client."""

import asyncio

import pytest

from rpstudio.llm import client
from rpstudio.llm.core.calls import Purpose, Request
from rpstudio.llm.core.errors import ModelError
from rpstudio.llm.models import ChatModel, Member, ModelGroup, Policy, Provider
from rpstudio.llm.routing import route_for
from rpstudio.realtime import event_loop

HELLO = [{"role": "user", "content": "Is the lamp lit?"}]


def request(messages=HELLO, purpose=Purpose.REPLY, **options):
    return Request(purpose, messages, **options)


def start(work):
    return asyncio.run_coroutine_threadsafe(work, event_loop())


def ask(route=None, **options):
    return client.complete_now(route or route_for(None), request(**options))


def begin(route=None, **options):
    """A call under way, as a future."""
    return start(client.complete(route or route_for(None), request(**options)))


def watch(route=None, seen=None, **options):
    """Every snapshot of a streamed call."""
    seen = [] if seen is None else seen
    route = route or route_for(None)

    async def read():
        async for snapshot in client.stream(route, request(**options)):
            seen.append(snapshot)

    start(read()).result()
    return seen


def failure(call=ask, *arguments, **options):
    with pytest.raises(ModelError) as caught:
        call(*arguments, **options)
    return caught.value


def add_model(server, name="row", *, kind="other", concurrency=64, **fields):
    provider = Provider(name=f"{name} host", kind=kind, address=server.url, concurrency=concurrency)
    provider.key = server.key
    provider.save()
    return ChatModel.objects.create(provider=provider, name=name, **{"model_id": name} | fields)


def add_group(name, *members, **fields):
    group = ModelGroup.objects.create(name=name, **fields)
    for position, member in enumerate(members):
        Member.objects.create(group=group, model=member, position=position)
    return group


def set_policy(**rules):
    Policy.objects.update_or_create(defaults=rules)
