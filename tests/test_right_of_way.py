import asyncio

import pytest

from rpstudio import right_of_way
from rpstudio.right_of_way import give_way, going_first


@pytest.fixture(autouse=True)
def _no_limits(monkeypatch):
    monkeypatch.setattr(right_of_way, "LONGEST_LEAD", 3600)
    monkeypatch.setattr(right_of_way, "LONGEST_WAIT", 3600)


async def rounds(count):
    for _ in range(count):
        await asyncio.sleep(0)


def streams(count, passed):
    async def stream(number):
        await give_way()
        passed.append(number)

    return asyncio.gather(*map(stream, range(count)))


def test_streams_wait_for_all_that_go_first_and_then_pass_one_by_one_in_order():

    async def play():
        passed = []
        with going_first():
            with going_first():
                waiting = streams(10, passed)
                await rounds(50)
            await rounds(50)
            assert not passed
        while not waiting.done():
            before = len(passed)
            await rounds(1)
            assert len(passed) <= before + 1
        return passed

    assert asyncio.run(play()) == list(range(10))


@pytest.mark.parametrize("limit", ["LONGEST_LEAD", "LONGEST_WAIT"])
def test_work_that_never_ends_does_not_halt_them(monkeypatch, limit):
    monkeypatch.setattr(right_of_way, limit, 0.01)

    async def play():
        passed = []
        with going_first():
            await asyncio.wait_for(streams(3, passed), 60)
        return passed

    assert sorted(asyncio.run(play())) == [0, 1, 2]
