"""A provider's limit of calls at once."""

import asyncio
from concurrent.futures import wait

import pytest

from rpstudio.llm import seats
from rpstudio.llm.core.calls import Urgency
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.core.queueing import FairQueue, Ticket
from rpstudio.llm.core.routes import Endpoint
from rpstudio.llm.routing import route_for
from tests.llm.calling import add_model, ask, begin, failure
from tests.llm.fake import Reply
from tests.services import Redis


def order_served(*tickets):
    queue, served = FairQueue(), []
    for ticket in tickets:
        queue.join(ticket)
    while queue:
        [ticket] = queue.admit(1)
        served.append(tickets.index(ticket))
        queue.leave(ticket)
    return served


def test_replies_go_first():
    assert order_served(*(Ticket(urgency, 1) for urgency in reversed(Urgency))) == [2, 1, 0]


def test_one_persons_many_calls_do_not_hold_up_another():
    tickets = [Ticket(Urgency.AWAITED, payer) for payer in (1, 1, 1, 2, 3)]
    assert order_served(*tickets) == [0, 3, 4, 1, 2]


def test_greetings_leave_half_the_seats_for_replies():
    queue = FairQueue()
    for payer in range(100):
        queue.join(Ticket(Urgency.PROACTIVE, payer))
    assert len(list(queue.admit(8))) == 4
    queue.join(reply := Ticket(Urgency.AWAITED, 1))
    assert list(queue.admit(8)) == [reply]


def test_the_limit_holds(model):
    add_model(model, concurrency=2)
    model.always(Reply([0.03, "Yes."]))
    calls = [begin(route_for(None, "row")) for _ in range(8)]
    wait(calls)
    assert {call.result().text for call in calls} == {"Yes."}
    assert model.most_in_flight <= 2


def test_a_long_wait_is_given_up_and_a_stopped_call_frees_its_seat(model, monkeypatch):
    add_model(model, concurrency=1)
    gate = model.hold()
    first = begin(route_for(None, "row"))
    gate.wait()
    with monkeypatch.context() as patch:
        patch.setitem(seats.LONGEST_WAIT, Urgency.AWAITED, 0.05)
        assert failure(ask, route_for(None, "row")).cause == Cause.BUSY
    first.cancel()
    assert ask(route_for(None, "row")).text


@pytest.fixture
def redis(settings):
    with Redis() as server:
        settings.REDIS_URL = server.url()
        yield server


@pytest.mark.hosted
def test_the_limit_holds_across_processes_and_gives_way_if_redis_goes(redis):
    endpoint, seated = Endpoint("shared", "", concurrency=1), []

    async def sit(number):
        async with seats.seat(endpoint, Urgency.AWAITED, None):
            seated.append(number)
            await asyncio.sleep(0.1)
            seated.append(number)
        await seats.redis.shared().aclose()

    async def two_loops():
        # Each loop has a queue of its own, as each process does.
        await asyncio.gather(*(asyncio.to_thread(asyncio.run, sit(n)) for n in (1, 2)))

    asyncio.run(two_loops())
    assert seated in ([1, 1, 2, 2], [2, 2, 1, 1])
    redis.stop()
    asyncio.run(sit(3))
    assert seated[-1] == 3
