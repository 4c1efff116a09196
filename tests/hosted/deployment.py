"""A site as real processes, and people who use it from outside."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx2

from tests.services import free_port
from tests.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
_OURS = ("RPSTUDIO_", "OPENAI_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTEST_")


@dataclass
class Person:
    name: str
    token: str
    #: The value of a signed-in browser's session cookie.
    cookie: str
    chats: list[str]

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}


class Deployment:
    def __init__(
        self, folder, *, program=(sys.executable, "-m", "rpstudio"), cwd=ROOT, **variables
    ):
        self.folder, self.program, self.cwd = Path(folder), program, cwd
        self.folder.mkdir(exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OURS)}
        own = {"RPSTUDIO_DATA_DIR": str(self.folder / "data"), "PYTHONFAULTHANDLER": "1"}
        self.environment = inherited | own | variables
        self.processes, self.ports = {}, {}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for name in list(self.processes):
            self.kill(name)

    def run(self, *arguments, check=True, piped=None):
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.cwd,
            env=self.environment,
            input=piped,
            capture_output=True,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, code):
        """Run Django code beside the site, and return the JSON that it prints last."""
        printed = self.run("manage", "shell", "--no-imports", "--command", code).stdout
        return json.loads(printed.splitlines()[-1]) if printed else None

    def populate(self, people, chats_each=1, **options):
        call = f"populate({people}, {chats_each}, **{options})"
        made = self.python(f"from tests.hosted.population import populate; {call}")
        return [Person(**person) for person in made]

    def launch(self, name, command, **variables):
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                command, cwd=self.cwd, env=self.environment | variables, stdout=log, stderr=log
            )

    def start(self, *names):
        """Each name is a subcommand with an optional number, such as `web-2`."""
        for name in names:
            command = [*self.program, name.partition("-")[0]]
            if command[-1] in ("web", "serve"):
                command += ["--port", str(self.ports.setdefault(name, free_port()))]
            self.launch(name, command)

    def url(self, name):
        return f"http://127.0.0.1:{self.ports[name]}"

    def wait_until_ready(self):
        def is_ready(name):
            assert self.processes[name].poll() is None, self.log(name)
            return httpx2.get(f"{self.url(name)}/readyz", timeout=30, verify=False).is_success

        wait_until(
            lambda: all(map(is_ready, self.ports)), "the site", 300, ignoring=httpx2.TransportError
        )

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def stop(self, *names):
        """As a supervisor does. Returns the exit statuses."""
        for name in names:
            self.processes[name].send_signal(signal.SIGTERM)
        return [self._exit_status(name) for name in names]

    def _exit_status(self, name):
        process = self.processes.pop(name)
        try:
            return process.wait(45)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGABRT)  # Its log gets the stack of each thread.
            return process.wait()

    def log(self, name="*"):
        return "".join(file.read_text() for file in sorted(self.folder.glob(f"{name}.log")))
