import pytest
from hypothesis import given
from hypothesis import strategies as st

from rpstudio.decoding import decoded


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('{"name": "白露", "description": "在桥边开茶摊。 Keeps a tea stall."}', "gbk"),
        ("他在橋邊開了一間茶館，每天清晨燒水。", "big5"),
        ("“Mind the ropes,” she says, and won’t say it twice.", "cp1252"),
        ("The 灯台 has no byte order mark.", "utf-16-le"),
        ("A naïve café owner, née Dubois.", "cp1252"),
        ("灯台 and 🌙", "utf-8-sig"),
        ("灯台 and 🌙", "utf-16"),
    ],
)
def test_a_file_reads_as_it_was_saved(text, encoding):
    assert decoded(text.encode(encoding)).text == text


def test_a_file_that_is_cut_inside_a_character_loses_only_that():
    assert decoded("灯台 and 灯台".encode()[:-1]).text == "灯台 and 灯\ufffd"


def test_what_is_no_text_has_none():
    assert decoded(bytes(range(256))) is None


@given(st.sampled_from(["", "<meta charset=gbk>", "# coding: big5\n", "~{", "+AGE-"]), st.data())
def test_utf_8_is_never_taken_for_another_encoding(start, data):
    text = start + data.draw(st.text(st.characters(exclude_categories=["C"]), min_size=1))
    assert decoded(text.encode()).text == text
