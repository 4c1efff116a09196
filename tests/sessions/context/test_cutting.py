from hypothesis import given
from hypothesis import strategies as st

from sessions.context.core.cutting import Exchange, Room, cut, next_cut


def exchanges(sizes):
    return [Exchange(10 * n + 1, 10 * n + 5, size) for n, size in enumerate(sizes)]


@given(st.lists(st.integers(1, 900), min_size=2), st.sets(st.integers(0, 400)))
def test_a_cut_falls_between_exchanges_and_spares_the_newest(sizes, summarised):
    history, room = exchanges([*sizes, 1001]), Room(1000, 600)
    position = cut(history, room, summarised)
    assert history[0].last <= position < history[-1].first
    assert not any(each.first <= position < each.last for each in history)


@given(st.lists(st.integers(200, 600), min_size=200, max_size=300), st.sampled_from([0.25, 0.8]))
def test_the_summary_is_always_ready_for_the_cut(sizes, ratio):
    room, history, goal, cuts = Room(20_000, int(20_000 * ratio)), [], 0, 0
    for exchange in exchanges(sizes):
        history.append(exchange)
        if sum(each.size for each in history) > room.most:
            assert cut(history, room, [goal]) == goal
            history, cuts = [each for each in history if each.first > goal], cuts + 1
            assert sum(each.size for each in history) <= room.refill + 600
        goal = next_cut(history, room, goal)
    assert cuts


def test_a_cut_passes_the_pieces_of_a_summary_and_stops_at_its_end():
    assert cut(exchanges([100] * 11), Room(1000, 250), [30, 60, 90]) == 90


def test_a_long_persona_still_leaves_room_after_a_cut():
    assert Room(1000, 800).beside(100) == Room(900, 700)
    assert Room(1000, 250).beside(400) == Room(600, 75)
    assert Room(1000, 800).beside(5000) == Room(0, 0)
