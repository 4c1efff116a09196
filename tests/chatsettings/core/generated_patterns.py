"""Seeded random patterns and texts over a tiny alphabet, so that they often match."""

ATOMS = [*"aaabbc AB.-", r"\d", r"\w", r"\W", r"\s", r"\S", r"\n", "1", "é", "好", "[ab]", "[^a]"]
ATOMS += ["[^]", "[]", r"[\w-]", r"[^\W1]", "[A-b]", r"\x61", r"\u0062", r"\."]
ASSERTIONS = ["^", "$", r"\b", r"\B"]
QUANTIFIERS = ["*", "+", "?", "{2}", "{0,2}", "{1,}", "{1,2}", "{0}"]
LETTERS = "aaaabbbc AB1\n.éÉ好"


def pattern(dice, depth=3, *, references=True):
    groups = 0

    def either(depth):
        return "|".join(series(depth) for _ in range(dice.choice([1, 1, 1, 2, 3])))

    def series(depth):
        return "".join(term(depth) for _ in range(dice.choice([0, 1, 1, 2, 2, 3])))

    def term(depth):
        nonlocal groups
        roll = dice.random()
        if roll < 0.08:
            return dice.choice(ASSERTIONS)
        if roll < 0.18 and depth:
            return f"(?{dice.choice(['=', '!', '<=', '<!'])}{either(depth - 1)})"
        if roll < 0.5 and depth:
            opening = dice.choice(["(", "(", "(?:"])
            groups += opening == "("
            atom = f"{opening}{either(depth - 1)})"
        elif roll < 0.57 and groups and references:
            atom = f"(?:\\{dice.randint(1, groups)})"
        else:
            atom = dice.choice(ATOMS)
        if dice.random() < 0.45:
            atom += dice.choice(QUANTIFIERS) + dice.choice(["", "", "?"])
        return atom

    return either(depth) or "a"


def text(dice, longest=8):
    return "".join(dice.choices(LETTERS, k=dice.randint(0, longest)))
