"""Separates a model's thought from its words as they stream, wherever the tags are cut."""

import re

_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")
_TAG = re.compile(r"<(/?)think(?:ing)?>")
_TAG_STARTS = frozenset(tag[:length] for tag in _TAGS for length in range(1, len(tag)))


class ThoughtSplitter:
    def __init__(self, *, expects_thought: bool = False) -> None:
        #: Until a tag settles it, all is taken for a thought that the chat template opened.
        self.expects_thought = expects_thought
        self.began_in_thought = False
        self.raw = ""
        self._thought = ""
        self._words = ""
        #: The end of the input, while it may yet turn out to be a tag.
        self._held = ""
        self._inside = False
        self._seen_tag = False

    @property
    def thought(self) -> str:
        return self._words if self.expects_thought else self._thought

    @property
    def text(self) -> str:
        if self.expects_thought:
            return ""
        # A leading space can matter to a reply that continues another. After a thought it cannot.
        if self._seen_tag or self._words.isspace():
            return self._words.lstrip()
        return self._words.lstrip("\r\n")

    def feed(self, fragment: str) -> None:
        self.raw += fragment
        fragment, self._held = self._held + fragment, ""
        start = 0
        for tag in _TAG.finditer(fragment):
            self._keep(fragment[start : tag.start()])
            start = tag.end()
            closing = bool(tag[1])
            if closing and not self._seen_tag:  # The chat template wrote the opening tag.
                self._thought, self._words, self.began_in_thought = self._words, "", True
            elif not closing and self._thought:
                self._thought += "\n\n"
            self._inside, self._seen_tag, self.expects_thought = not closing, True, False
        bracket = fragment.rfind("<", start)
        if bracket >= 0 and fragment[bracket:] in _TAG_STARTS:
            fragment, self._held = fragment[:bracket], fragment[bracket:]
        self._keep(fragment[start:])

    def close(self) -> None:
        self._keep(self._held)
        self._held = ""

    def _keep(self, piece: str) -> None:
        if self._inside:
            self._thought += piece
        else:
            self._words += piece
