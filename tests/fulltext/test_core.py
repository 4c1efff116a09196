import pytest
from hypothesis import given
from hypothesis import strategies as st

from rpstudio.fulltext.core.excerpts import excerpt, marked
from rpstudio.fulltext.core.ranking import rank, telling
from rpstudio.fulltext.core.terms import query_terms, telling_terms, terms_in

prose = st.text() | st.text("key灯塔 '’.\n½ﷺ́🌙")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("painting", "She *painted* it."),
        ("cafe", "the CAFÉ’s door"),
        ("cafe\u0301", "café"),
        ("ＡＢＣ１２", "abc12"),
        ("灯塔", "我在灯塔下等你"),
        ("猫", "我养了一只猫"),
        ("我的猫", "那只猫很胖"),
        ("我家猫叫什么名字", "我养了一只猫，团子"),
        ("猫叫什么", "我养了一只猫，团子"),
        ("iphone", "新的iPhone手机"),
        ("灯台", "あの灯台へ行こう"),
        ("ждана", "Ждана!"),
        ("🌙", "good night🌙"),
        ("to be or not", "To be, or not"),
    ],
)
def test_what_matches(query, text):
    assert query_terms(query).keys() & terms_in(text)


@pytest.mark.parametrize(
    ("query", "text"),
    [("ash", "wash up"), ("黄铜", "黄色的铜像"), ("what is the key", "what is it")],
)
def test_what_does_not(query, text):
    assert not query_terms(query).keys() & terms_in(text)


def test_small_talk_has_nothing_to_recall_by():
    assert not telling_terms("Oh, is it? 是的，你呢？")


@given(prose)
def test_a_term_holds_nothing_that_an_index_would_read_as_syntax(text):
    for term in terms_in(text) | query_terms(text).keys():
        assert term
        assert all(c.isalnum() or not (c.isascii() or c.isspace()) for c in term)


@given(prose, st.integers(2, 40))
def test_an_excerpt_fits_and_marking_loses_nothing(text, limit):
    weights = query_terms("key 灯塔")
    assert len(excerpt(text, weights, limit)) <= limit
    assert "".join(piece for piece, _ in marked(text, weights)) == text


def test_an_excerpt_is_where_the_terms_meet():
    text = f"A key. {'Rain fell. ' * 50}The brass key is under the mat. {'Rain fell. ' * 50}"
    assert "brass key is under the mat" in excerpt(text, query_terms("brass keys"), 80)
    assert marked("去灯塔吧", query_terms("灯塔")) == [("去", False), ("灯塔", True), ("吧", False)]


def test_rare_terms_count_most_and_neighbours_follow():
    postings = {"rare": [(50, 9)], "common": [(place, 9) for place in range(0, 40, 2)]}
    hits = rank({"rare": 1, "common": 1}, postings, 100, neighbours=1 / 3)
    assert [(hit.place, bool(hit.evidence)) for hit in hits[:3]] == [
        (50, True),
        (51, False),
        (49, False),
    ]
    assert telling(hits)
    assert not telling(rank({"灯": 0.4}, {"灯": [(50, 9)]}, 100))


def test_a_common_term_that_was_cut_off_does_not_pass_for_a_rare_one():
    weights = dict.fromkeys(["cellar", "tide", "gull"], 1)
    newest = [(place, 10) for place in range(9901, 10_001)]
    postings = {"cellar": [(place, 10) for place in range(1, 51)], "tide": newest, "gull": newest}
    assert rank(weights, postings, 10_000, limit=100)[0].place == 50
