import json
import shutil
import subprocess
from random import Random

import pytest
import regress

from chatsettings.core.failures import Failure
from chatsettings.core.patterns.matching import Budget, Pattern, escape
from chatsettings.core.patterns.tree import Repeat, can_be_empty, walk
from tests.chatsettings.core import generated_patterns

NODE_SCRIPT = """
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
const groups = (pattern, text) => [...text.matchAll(pattern)].map(m => m.map(g => g ?? ""));
console.log(JSON.stringify(cases.map(([source, flags, texts]) =>
    texts.map(text => groups(new RegExp(source, flags + "g"), text)))));
"""


def found(source, text, flags=""):
    return [match.groups["match0"] for match in Pattern(source, flags).find(text, Budget(5))]


def is_valid(compile_it, source):
    try:
        compile_it(source)
    except (Failure, regress.RegressError):
        return False
    return True


@pytest.mark.parametrize(
    ("source", "flags", "text", "matches"),
    [
        ("a$", "", "a\n", []),
        ("^b", "", "a\nb", []),
        ("^b$", "m", "a\rb\u2028", ["b"]),
        (".+", "", "a\rb\u2029c", ["a", "b", "c"]),
        (".+", "s", "a\nb", ["a\nb"]),
        (r"\d+", "", "1２3", ["1", "3"]),
        (r"\w+", "", "café好x", ["caf", "x"]),
        (r"\bash\b", "", "灯ash台 wash", ["ash"]),
        (r"\s", "", "\x1c\u3000\ufeff", ["\u3000", "\ufeff"]),
        (r"(?<q>['\"]).*?\k<q>", "", "'a\"b' c", ["'a\"b'"]),
        (r"(?<=dr\.? +)\w+", "i", "Dr.   Oak", ["Oak"]),
        (r"(a)?\1b", "", "b", ["b"]),
        (r"(?:(a)|b)+\1", "", "aba", ["ab"]),
        ("[^]", "", "\n", ["\n"]),
        ("a[]", "", "a]", []),
        ("[[:a]]", "", ":]", [":]"]),
        ("a{,2}", "", "aa a{,2}", ["a{,2}"]),
        (r"\A\p{L}", "", "Ap{L}", ["Ap{L}"]),
        (r"\p{L}+", "u", "灯台!", ["灯台"]),
        ("b*", "", "abc", ["", "b", "", ""]),
        ("|a", "", "a", ["", ""]),
        ("k|s|i", "i", "\u212aſıK", ["K"]),
        ("^.$", "", "🌙", ["🌙"]),
        (r"[\uD83C-\uD83E][\uDC00-\uDFFF]", "", "a🌙", ["🌙"]),
    ],
)
def test_a_pattern_means_what_it_does_in_dart(source, flags, text, matches):
    assert found(source, text, flags) == matches


@pytest.mark.parametrize(
    ("source", "code", "at"),
    [
        ("an [oak", "syntax.open-bracket", 3),
        ("a)", "pattern.stray-bracket", 1),
        ("(?P<x>a)", "pattern.unknown-group", 0),
        ("(?i)a", "pattern.unknown-group", 0),
        ("(?>a)", "pattern.unknown-group", 0),
        ("a++", "pattern.nothing-to-repeat", 2),
        ("*a*", "pattern.nothing-to-repeat", 0),
        ("[z-a]", "pattern.out-of-order", 2),
        ("(?<x>a)(?<x>b)", "pattern.repeated-name", 7),
        (r"(?<x>a)\k<y>", "pattern.unknown-name", 7),
        ("a\\", "pattern.last-backslash", 1),
        ("((a{100}){100}){100}", "pattern.too-large", 0),
        ("(" * 30 + ")" * 30, "syntax.too-deep", 20),
        ("()" * 300, "pattern.too-many-groups", 0),
    ],
)
def test_a_bad_pattern_is_refused_at_its_fault(source, code, at):
    with pytest.raises(Failure) as failure:
        Pattern(source)
    assert (failure.value.problem.code, failure.value.at) == (code, at)


def test_escaped_text_matches_itself():
    text = r"Unit (7)+ [a-z] ^$ \1 {2} a|b ."
    assert found(escape(text), f"<{text}>") == [text]


def generated(count, depth, references):
    dice = Random(depth)
    for _ in range(count):
        source = generated_patterns.pattern(dice, depth, references=references)
        flags = dice.choice(["", "i", "m", "s"])
        yield source, flags, [generated_patterns.text(dice, 6) for _ in range(4)]


def groups_in(pattern, text):
    return [list(match.groups.values()) for match in pattern.find(text, Budget(5))]


def has_hollow_loops(pattern):
    """On a repeat of a group that can be empty, within another, regress may never end."""

    def loops(node):
        return [n for n in walk(node) if isinstance(n, Repeat)]

    inner = (one for outer in loops(pattern.tree) for one in loops(outer.body))
    return any(can_be_empty(one.body) for one in inner)


def test_generated_patterns_match_as_regress_does():
    for source, flags, texts in generated(1000, depth=2, references=False):
        ours, theirs = Pattern(source, flags), regress.Regex(source, flags)
        for text in () if has_hollow_loops(ours) else texts:
            data, numbers = text.encode(), range(len(ours.group_names))
            expected = [
                [data[span].decode() if span else "" for span in map(match.group, numbers)]
                for match in theirs.find_iter(text) or ()
            ]
            assert groups_in(ours, text) == expected, (source, flags, text)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_deeper_patterns_match_as_node_does():
    """Also with back-references and hollow loops, on which regress itself goes wrong."""
    cases = list(generated(600, depth=3, references=True))
    answer = subprocess.check_output(["node", "-e", NODE_SCRIPT], input=json.dumps(cases).encode())
    for (source, flags, texts), expected in zip(cases, json.loads(answer), strict=True):
        ours = Pattern(source, flags)
        assert [groups_in(ours, text) for text in texts] == expected, (source, flags, texts)


def test_random_punctuation_is_valid_just_where_ecmascript_says_so():
    dice = Random(0)
    scraps = [*"a1()[]{}|*+?^$.,-", "(?:", "(?=", "(?<=", "(?<n>", r"\d", r"\1", r"\k<n>", "{2}"]
    for _ in range(3000):
        source = "".join(dice.choices(scraps, k=dice.randint(1, 6)))
        assert is_valid(Pattern, source) == is_valid(regress.Regex, source), source


def test_a_pattern_that_is_stopped_on_a_busy_machine_leaves_time_for_the_next():
    used = []

    def runaway(seconds, release):
        used.append(seconds * 0.45)
        raise TimeoutError

    budget = Budget(1, meter=lambda: sum(used))
    with pytest.raises(Failure):
        budget.spend(runaway, 100)
    assert sum(used) > 1
    assert Pattern("a").find("a", budget)
