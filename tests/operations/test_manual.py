"""What docs/hosting.md and docs/accounts.md say is so."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from rpstudio.accounts import rates
from rpstudio.cli import main
from tests.hosted.deployment import ROOT

HOSTING = (ROOT / "docs/hosting.md").read_text("utf-8")
SETTINGS = ("settings.py", "environment.py")


def test_every_variable_that_the_settings_read_is_described():
    source = "".join((ROOT / "rpstudio" / name).read_text("utf-8") for name in SETTINGS)
    read = re.findall(r'environ\.get\("(\w+)"', source)
    assert {*re.findall(r"^\| `([A-Z_]+)` \|", HOSTING, re.MULTILINE)} == {*read}


@pytest.mark.parametrize("line", re.findall(r"^rpstudio ((?!manage).*)", HOSTING, re.MULTILINE))
def test_each_command_takes_its_options(line):
    assert CliRunner().invoke(main, [*shlex.split(line), "--help"]).exit_code == 0


def test_the_rate_limits_are_the_real_ones():
    page = (ROOT / "docs/accounts.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", page, re.MULTILINE)
    assert {action: int(limit.replace(",", "")) for action, limit in rows} == rates.LIMITS


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (
            "smtp://me%40example.org:p%2Fw@mail.example.org",
            [587, True, False, "p/w", "me@example.org"],
        ),
        ("smtps://me:pw@mail.example.org", [465, False, True, "pw", "noreply@rp.example.org"]),
        ("smtp+plain://127.0.0.1:25", [25, False, False, "", "noreply@rp.example.org"]),
    ],
)
def test_a_mail_address_sets_up_the_connection(url, expected):
    names = "s.EMAIL_PORT, s.EMAIL_USE_TLS, s.EMAIL_USE_SSL, s.EMAIL_HOST_PASSWORD"
    names += ", s.DEFAULT_FROM_EMAIL"
    code = f"import json, rpstudio.settings as s; print(json.dumps([{names}]))"
    environment = os.environ | {"RPSTUDIO_SMTP_URL": url, "RPSTUDIO_URL": "https://rp.example.org"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=ROOT)
    assert json.loads(printed) == expected
