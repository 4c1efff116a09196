"""An editor in a browser tab, without the browser: it posts what the page's form holds."""

import json
import re
from functools import cached_property
from html.parser import HTMLParser

from django.test import Client
from django.urls import reverse


class _Controls(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.values, self.open, self.in_template = {}, None, 0
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.in_template += tag == "template"
        name = None if self.in_template else attrs.get("name")
        if tag == "option" and self.open:
            if "selected" in attrs or not self.values[self.open]:
                self.values[self.open] = [attrs["value"]]
        elif tag in ("select", "textarea") and name:
            self.open, self.values[name] = name, [""] if tag == "textarea" else []
        elif tag == "input" and name:
            if attrs.get("type") not in ("checkbox", "radio"):
                self.values[name] = [attrs.get("value") or ""]
            elif "checked" in attrs:
                self.values.setdefault(name, []).append(attrs.get("value", "on"))

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.values[self.open] = [re.sub(r"\r?\n", "\r\n", data.removeprefix("\n"))]

    def handle_endtag(self, tag):
        self.in_template -= tag == "template"
        if tag in ("select", "textarea"):
            self.open = None


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def url_of(subject, page="change", *more, site="studio"):
    """`subject` is a row or, for the list and the add page, a model."""
    args = [] if isinstance(subject, type) else [subject.pk, *more]
    return reverse(f"{site}:{subject._meta.app_label}_{subject._meta.model_name}_{page}", args=args)


class Editor:
    def __init__(self, user, subject, site="studio"):
        self.client = signed_in(user)
        self.url = url_of(subject, "add" if isinstance(subject, type) else "change", site=site)
        assert self.response.status_code == 200

    @cached_property
    def response(self):
        """After a save, the next page is fetched only if the test looks at it."""
        return self.client.get(self.url)

    @cached_property
    def values(self):
        return _Controls(self.page).values

    @property
    def page(self):
        return self.response.text

    def __getitem__(self, name):
        return self.values[name][0].replace("\r\n", "\n")

    def rows(self, name):
        return json.loads(self[name])

    def type(self, **typed):
        """`source__persona` is the inner form's field. A list is rows, and a tuple is ticks."""
        for name, value in typed.items():
            if isinstance(value, bool):
                value = ("on",) * value
            elif isinstance(value, list):
                value = json.dumps(value)
            texts = value if isinstance(value, tuple) else [str(value).replace("\n", "\r\n")]
            self.values[name.replace("__", "-")] = list(texts)
        return self

    def press(self, button="_save", **typed):
        """Whether it was saved."""
        self.type(**typed)
        data = {**self.values, button: ""}
        self.response = self.client.post(self.url, data, follow=button == "_try")
        del self.values
        if self.response.status_code == 302:
            self.url = self.response.url
            del self.response
            return True
        assert self.response.status_code == 200
        return bool(getattr(self.response, "redirect_chain", None))

    def save(self, button="_save", **typed):
        assert self.press(button, **typed), self.response.context["errors"]
        return self

    def switch(self, url, **more):
        """A change of tab, which the server answers with values to fill in, or with errors."""
        answer = self.client.post(url, {**self.values, **more}).json()
        self.values |= answer.get("values", {})
        return answer.get("errors")
