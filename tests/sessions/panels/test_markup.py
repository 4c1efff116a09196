from html import unescape
from html.parser import HTMLParser
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions.display.markup import may_have_html, render, to_html, to_plain_text
from sessions.display.panels.frames import framed_for_a_file
from sessions.display.panels.styles import clean_sheet
from sessions.display.panels.tags import MOST_TAGS

PERSONA = UUID(int=7)
OWN = f"/personas/{PERSONA}/shown/"


def shown(text):
    return to_html(text, PERSONA, has_html=True)


def tags_of(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_a_panel_keeps_its_structure_and_the_prose_around_it_stays_markdown():
    html = shown('*She nods.*\n<div class="hud">\n\n    <b>HP</b> *7*\n</div>\nThen **leaves**.')
    assert "<p><em>She nods.</em></p>" in html
    assert '<div class="hud">\n\n    <b>HP</b> *7*\n</div>' in html
    assert "<strong>leaves</strong>" in html


def test_plain_formatting_needs_no_panel():
    html = shown("<details><summary>Bag</summary>\n- rope\n- **lamp**\n</details>")
    assert [tag for tag, _ in tags_of(html)] == ["details", "summary", "ul", "li", "li", "strong"]


@pytest.mark.parametrize(
    "text", ["<sighs>", "<time passes>", "<a long pause>", "1 <2 and 3> 2", "<script>go()</script>"]
)
def test_brackets_in_a_story_are_text(text):
    assert unescape(shown(text)) == f"<p>{text}</p>"


@pytest.mark.parametrize("text", ["Type `<div>` here.", "```html\n<div class='a'></div>\n```"])
def test_code_is_shown_as_code(text):
    assert "&lt;div" in shown(text)


def test_a_persons_own_tags_are_text_and_a_rules_are_not():
    assert "&lt;b&gt;" in to_html("<b>hi</b>")
    assert not may_have_html("<b>hi</b>", by_person=True)
    assert may_have_html("[roll]", by_person=True)


def test_an_option_works_inside_a_panel():
    html = shown('<div class="menu">[Go north](rengeguan://chat/send?text=Go north)</div>')
    assert ("button", {"data-send": "Go north", "type": "button"}) in tags_of(html)


@pytest.mark.parametrize("text", ["![](smile.png)", "<img src='assets/smile.png'>"])
def test_a_personas_picture_is_found_by_name(text):
    assert tags_of(shown(text))[-1][1]["src"] == f"{OWN}smile.png"
    assert "<img" not in to_html(text, has_html=True)


def test_a_remote_picture_waits_for_a_click():
    assert tags_of(shown("![map](https://far.example/m.png)"))[-1] == (
        "button",
        {"data-picture": "https://far.example/m.png", "type": "button"},
    )
    *_, image, button = tags_of(shown('<div class="a"><img src="https://far.example/m.png"></div>'))
    assert image == (
        "img",
        {"data-remote": "https://far.example/m.png", "data-host": "far.example"},
    )
    assert button[1]["data-host"] == "far.example"


@pytest.mark.parametrize(
    "css",
    [
        "a{background:url(https://far.example/a)}",
        "a{background:URL( '//far.example/a' )}",
        "a{background:\\75rl(https://far.example/a)}",
        "a{background:image-set('https://far.example/a' 1x)}",
        "a{--b:{x:url(https://far.example/a)}}",
        "@import 'https://far.example/a';",
        "@font-face{font-family:a;src:url(https://far.example/a)}",
        "@media screen{a{b{cursor:url(https://far.example/a),auto}}}",
        "a{background:url(https://far.example/a b)}",
        "a{b:" + "f(" * 5000 + "url(https://far.example/a)",
    ],
    ids=range(10),
)
def test_css_loads_nothing(css):
    assert "far.example" not in clean_sheet(css, lambda name: OWN + name)


def test_css_for_a_page_applies_to_the_panel():
    css = ":root{--a:1}body,.body{grid-area:body;background:url(sky.png)}@keyframes a{to{top:0}}"
    assert clean_sheet(css, lambda name: OWN + name) == (
        f':host{{--a:1}}.mes_text,.body{{grid-area:body;background:url("{OWN}sky.png")}}'
        "@keyframes  a{to{top:0}}"
    )


def test_the_spoken_text_has_no_css():
    assert to_plain_text("<style>b{color:red}</style><div class='a'>HP 7</div>") == "HP 7"


def test_open_tags_cannot_multiply_a_message():
    text = "".join(f"<b title={n}>" for n in range(1_000)) + "a\n\n" * 1_000
    assert len(shown(text)) < len(text)


def test_too_many_tags_are_text():
    assert "<div" not in shown("<div>" * (MOST_TAGS + 1))


FAR = "https://far.example/a"
FRAGMENTS = [
    *("<div class=a>", "</div>", "<svg>", "<style>", "</style>", "</template>", "<!--", "-->"),
    *('"', "'", "`", "```\n", "\n\n", ">", "<b ", "<img ", "<a ", "<path ", "<button ", "<input "),
    *(f"src={FAR} ", f"srcset={FAR} ", f'style="background:url({FAR})" ', f"fill=url({FAR}) "),
    *(f"data-style=background:url({FAR}) ", f"background={FAR} ", "onclick=go() ", "data-=a "),
    *("href=javascript:go() ", "<script>", "<iframe>", "<form>", "popover ", "data-é=a "),
    *(f"![a]({FAR})", f"a{{background:url({FAR})}}", 'a{content:"\\3c/style><img src=b>"}'),
    "type=image ",
]  # fmt: skip


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.booleans())
def test_nothing_that_runs_or_loads_comes_through(text, for_a_file):
    text = f"<span class=a></span>{text}"
    html = render(text, None, framed_for_a_file, has_html=True) if for_a_file else shown(text)
    assert html.count("</template>") <= 1
    for tag, attributes in tags_of(html):
        assert tag not in ("script", "iframe", "form", "link")
        for name, value in attributes.items():
            assert not name.startswith("on")
            assert "javascript:" not in value or name != "href"
            if name in ("src", "srcset", "style", "data-style", "data-css", "fill", "background"):
                assert "url(https" not in value.replace('"', "")
                assert not value.startswith("https")


def test_a_characters_comment_is_hidden_and_a_persons_is_text():
    text = "Hello.<!-- She is lying. -->"
    assert shown(text) == "<p>Hello.</p>"
    assert unescape(to_html(text)) == f"<p>{text}</p>"
    assert "this way" in shown("<!-- this way")


@pytest.mark.parametrize(
    ("label", "sends"),
    [
        ("Go north", "Go north"),
        ("Smile", "Fine :) then"),
        ("[1] Wait (quietly)", "[1] Wait (quietly)"),
        ("a) Run", "a) Run"),
        ('<b>"Hi"</b> *now*', '"><b> & *now*'),
    ],
)
@pytest.mark.parametrize("has_html", [False, True])
def test_an_option_sends_its_text_whole(label, sends, has_html):
    link = f"[{label}](rengeguan://chat/send?text={sends})"
    html = to_html(f"- {link} or {link} (choose)", has_html=has_html)
    assert [tag for tag, _ in tags_of(html)] == ["ul", "li", "button", "button"]
    assert [one["data-send"] for _, one in tags_of(html)[2:]] == [sends, sends]
    assert f">{label}</button> (choose)" in unescape(html)


@pytest.mark.parametrize("has_html", [False, True])
@pytest.mark.parametrize("text", ["[a](javascript:go())", "[a](data:text/html,x)", "[a](/logout)"])
def test_a_link_leads_only_to_the_web(text, has_html):
    assert "href" not in to_html(text, has_html=has_html)


def test_a_storys_habits_are_read_as_its_writer_meant():
    html = to_html("[Mood]: calm\n\n    She waits.\n\nShe packs:\n- rope\n- ~~lamp~~")
    assert [tag for tag, _ in tags_of(html)] == ["p", "p", "p", "ul", "li", "li", "s"]
    assert "[Mood]: calm" in html
