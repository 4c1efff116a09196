import pytest

from rpstudio.decoding import decoded


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('{"name": "白露", "description": "Keeps a tea stall by the bridge."}', "gbk"),
        ("A naïve café owner, née Dubois.", "cp1252"),
        ("灯台 and 🌙", "utf-8-sig"),
        ("灯台 and 🌙", "utf-16"),
    ],
)
def test_a_file_reads_as_it_was_saved(text, encoding):
    assert decoded(text.encode(encoding)).text == text
