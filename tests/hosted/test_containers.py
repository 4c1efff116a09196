"""The commands of the Dockerfile, compose.yaml and Caddyfile, run without a container engine."""

import json
import re
import shlex
import shutil
import ssl
import subprocess
import sys

import httpx2
import pytest
from ruamel.yaml import YAML
from websockets.sync.client import connect

from rpstudio.bodies import MEGABYTES
from tests.hosted.crowd import Chatter, Echo
from tests.hosted.deployment import ROOT, Deployment
from tests.llm.fake import FakeModel
from tests.services import free_port, program
from tests.waiting import wait_until

pytestmark = [
    pytest.mark.hosted,
    pytest.mark.processes,
    pytest.mark.xdist_group("containers"),
    pytest.mark.timeout(1200),
]

SERVICES = YAML(typ="safe").load(ROOT / "compose.yaml")["services"]


def instructions(name):
    return re.findall(rf"^{name} (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The project as the Dockerfile copies and installs it. Its dependencies are the tests' own."""
    source, installed = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for *names, target in map(str.split, instructions("COPY")):
        for name in names:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, source / target)
    install = [*shlex.split(instructions("RUN")[0]), "--no-deps", "--target", installed]
    subprocess.run([sys.executable, "-m", *install], cwd=source, check=True, capture_output=True)
    return installed


def deploy(image, folder, **variables):
    path = {"PYTHONPATH": str(image)}
    return Deployment(folder, program=[image / "bin/rpstudio"], cwd=folder, **path, **variables)


def here(command, port):
    """Containers each have a port 8000 and an address of their own. Here they share loopback."""
    return [part.replace("8000", str(port)).replace("0.0.0.0", "127.0.0.1") for part in command]


def launch(site, name, command):
    port = site.ports.setdefault(name, free_port()) if "8000" in command else 0
    assert command[0] == "rpstudio"
    site.launch(name, [*site.program, *here(command[1:], port)])


def test_the_image_alone_runs_a_whole_site(image, tmp_path):
    with FakeModel() as model, deploy(image, tmp_path, **model.environment) as site:
        launch(site, "serve", json.loads(instructions("CMD")[0]))
        site.wait_until_ready()
        page = httpx2.get(f"{site.url('serve')}/accounts/login/").text
        stylesheet = re.search(r"/static/[^\"]+site\.css", page)[0]
        assert "--paper" in httpx2.get(site.url("serve") + stylesheet).text


@pytest.fixture
def public(image, tmp_path, postgresql, redis_server):
    variables = {
        "RPSTUDIO_URL": f"https://localhost:{free_port()}",
        "DATABASE_URL": postgresql.new_database(),
        "REDIS_URL": redis_server.url(),
    }
    assert variables.keys() == SERVICES["web-1"]["environment"].keys()
    with FakeModel() as model, deploy(image, tmp_path, **variables, **model.environment) as site:
        model.always(Echo())
        yield site


def start_proxy(site):
    caddy, folder = program("caddy", "caddy"), site.folder / "caddy"
    folder.mkdir()
    # It makes its own certificate for localhost, and must leave the rest of this machine alone.
    contained = (
        "admin off\nskip_install_trust\ndefault_bind 127.0.0.1\nauto_https disable_redirects"
    )
    (folder / "Caddyfile").write_text(
        (ROOT / "Caddyfile").read_text().replace("admin off", contained)
    )
    names = [
        each.split(":")[0] for each in SERVICES["proxy"]["environment"]["RPSTUDIO_WEB"].split()
    ]
    site.launch(
        "proxy",
        [caddy, "run", "--config", folder / "Caddyfile"],
        RPSTUDIO_WEB=" ".join(f"127.0.0.1:{site.ports[name]}" for name in names),
        XDG_DATA_HOME=str(folder),
        XDG_CONFIG_HOME=str(folder),
    )
    authority = folder / "caddy/pki/authorities/local/root.crt"
    wait_until(authority.exists, "the proxy's certificate")
    return ssl.create_default_context(cafile=authority)


def test_the_proxy_takes_as_large_a_request_as_the_site():
    adapt = [program("caddy", "caddy"), "adapt", "--config", ROOT / "Caddyfile"]
    variables = {"RPSTUDIO_URL": "https://localhost", "RPSTUDIO_WEB": "127.0.0.1:8001"}
    config = subprocess.check_output(adapt, env=variables, text=True)
    assert re.findall(r'"max_size":(\d+)', config) == [str(MEGABYTES * 2**20)]


def test_the_composed_site_serves_chats_behind_tls(public):
    assert "rpstudio migrate" in public.run("worker", check=False).stderr
    welcome = re.search(r"https://\S+", public.run(*SERVICES["migrate"]["command"][1:]).stdout)[0]
    running = [name for name, each in SERVICES.items() if "build" in each and name != "migrate"]
    for name in running:
        launch(public, name, SERVICES[name]["command"])
    assert "no issues (0 silenced)" in public.run("manage", "check", "--deploy").stdout
    [person] = Deployment(public.folder, **public.environment).populate(1)
    public.wait_until_ready()
    _, _, *probe = here(SERVICES["web-1"]["healthcheck"]["test"], public.ports["web-1"])
    subprocess.run([sys.executable, *probe], check=True)
    tls, url = start_proxy(public), public.environment["RPSTUDIO_URL"]

    with httpx2.Client(verify=tls, timeout=60, headers={"Origin": url}) as browser:
        form = wait_until(lambda: browser.get(welcome), "TLS", ignoring=httpx2.TransportError)
        assert "max-age" in form.headers["Strict-Transport-Security"]
        fields = {"username": "keeper", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        fields["password1"] = fields["password2"] = "a lantern by the door"
        claimed = browser.post(welcome, data=fields)
        assert claimed.status_code == 302
        assert all("Secure" in cookie for cookie in claimed.headers.get_list("Set-Cookie"))
        assert browser.get(f"{url}/admin/").status_code == 200

    chatter = Chatter(person, person.chats[0], [url], tls)
    address, cookie = f"ws{url[4:]}/chats/{person.chats[0]}/socket", f"sessionid={person.cookie}"
    with connect(address, ssl=tls, origin=url, additional_headers={"Cookie": cookie}) as socket:
        chatter.exchange()
        assert any("pong 1" in frame for frame in iter(lambda: socket.recv(timeout=30), None))
    assert public.stop("web-1") == [0]
    for _ in range(8):  # Each may be offered to the process that has gone.
        chatter.exchange()
    chatter.check()
    assert all(public.processes[name].poll() is None for name in running if name != "web-1")
