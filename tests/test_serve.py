"""`rpstudio serve` and `rpstudio token`, as real processes."""

import re
import shutil
import socket
import subprocess
import sys
import zipfile

import httpx2
import pytest

from tests.hosted.deployment import ROOT, Deployment
from tests.llm.fake import FakeModel
from tests.waiting import wait_until

pytestmark = pytest.mark.processes


def start(site):
    site.start("serve")
    site.wait_until_ready()


def test_a_new_site_is_claimed_once_and_survives_being_killed_mid_reply(tmp_path):
    with FakeModel() as model, Deployment(tmp_path, **model.environment) as site:
        start(site)
        [link] = re.findall(r"http://127\.0\.0\.1:\d+/welcome/\S+", site.log())
        with httpx2.Client(follow_redirects=True) as owner:
            owner.get(link)
            form = {"username": "ada", "csrfmiddlewaretoken": owner.cookies["csrftoken"]}
            form |= dict.fromkeys(["password1", "password2"], "a lantern by the door")
            assert "Corvin" in owner.post(link, data=form).text
            assert owner.get(f"{site.url('serve')}/admin/").url.path == "/admin/"
        assert "password1" not in httpx2.get(link, follow_redirects=True).text

        [token] = site.run("token", "ming").stdout.splitlines()
        headers = {"Authorization": f"Bearer {token}"}
        with httpx2.Client(base_url=f"{site.url('serve')}/api", headers=headers, timeout=30) as api:
            [persona] = api.get("/personas", params={"q": "Corvin"}).json()
            chat = (
                "/sessions/"
                + api.post("/sessions", json={"persona_id": persona["id"]}).json()["id"]
            )
            gate = model.hold("Half of")
            model.say("All of it.")
            api.post(f"{chat}/messages", json={"text": "Hello", "client_id": "1"})
            gate.wait(60)
            site.kill("serve")
            start(site)
            wait_until(lambda: not api.get(chat).json()["busy"], "the reply", 60)
            texts = [each["text"] for each in api.get(f"{chat}/messages").json()["items"]]
        assert texts[1:] == ["Hello", "All of it."]
        assert site.stop("serve") == [0]
        assert site.log().count("/welcome/") == 1
        assert "Traceback" not in site.log()


def test_a_port_that_is_taken_is_an_error_that_says_so(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, Deployment(tmp_path) as site:
        port = taken.getsockname()[1]
        done = site.run("serve", "--port", port, check=False)
    assert done.returncode == 1
    assert f"port {port}: Address already in use" in done.stderr


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("DATABASE_URL", "postgres:///rpstudio?host={folder}", "The database cannot be used"),
        ("RPSTUDIO_DATA_DIR", "{folder}/file/data", "Not a directory"),
        ("RPSTUDIO_SMTP_URL", "mail.example.org", "must look like"),
    ],
)
def test_a_wrong_environment_is_an_error_that_says_so(tmp_path, variable, value, cause):
    (tmp_path / "file").touch()
    site = Deployment(tmp_path, **{variable: value.format(folder=tmp_path)})
    done = site.run("serve", "--port", 0, check=False)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_the_wheel_serves_outside_the_checkout(tmp_path):
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*"))
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    [wheel] = (source / "dist").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")

    with (
        FakeModel() as model,
        Deployment(tmp_path / "site", cwd=tmp_path / "installed", **model.environment) as site,
    ):
        start(site)
        url = site.url("serve")
        page = httpx2.get(url, headers={"Accept-Language": "zh-CN"}, follow_redirects=True).text
        assert "登录" in page
        [style] = re.findall(r'/static/[^"]+/site\.css', page)
        assert httpx2.get(url + style).text == (ROOT / "static/site/site.css").read_text()
        assert httpx2.get(f"{url}/api/docs").is_success
