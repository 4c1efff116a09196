"""The manual's links lead somewhere, and its API example runs."""

import os
import re
import subprocess
import sys

import pytest

from characters.starters import install_starters
from rpstudio.accounts.models import ApiToken
from tests.hosted.deployment import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_example_prints_a_reply(site, model, ming):
    install_starters()
    model.say("Deep enough.")
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    variables = os.environ | {"SITE": site.url, "TOKEN": ApiToken.objects.issue(ming, "manual")}
    printed = subprocess.check_output([sys.executable, "-c", example], env=variables, text=True)
    assert printed == "Deep enough.\n"
