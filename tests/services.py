"""PostgreSQL and Redis of the tests' own, on free ports and in folders that are thrown away.

Alone, it runs a command with `DATABASE_URL` set to such a server:

    python -m tests.services pytest
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
import redis

from tests.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name, package):
    # Debian keeps PostgreSQL's programs off the path.
    beside = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *beside])):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{name} is not installed. Debian's package is {package}.")


class Service:
    user = None
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="rpstudio-service-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=log, stderr=log
            )
        refusals = (psycopg.OperationalError, redis.ConnectionError)
        wait_until(self.answers, f"{type(self).__name__} to start", 60, ignoring=refusals)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)


class PostgreSQL(Service):
    #: It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    #: Cut every connection, as a package upgrade does.
    stop_signal = signal.SIGINT

    def __init__(self, *, durable=False):
        self.initdb, self.server = (program(name, "postgresql") for name in ("initdb", "postgres"))
        self.options = ["--max_connections=200", *([] if durable else ["--fsync=off"])]

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(
            [
                self.initdb,
                *options,
                "--locale=C.UTF-8" if sys.platform == "linux" else "--no-locale",
            ],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [self.server, "-D", "data", *address, *self.options]

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def answers(self):
        psycopg.connect(self.url()).close()
        return True

    def new_database(self):
        name = f"site_{uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    def __init__(self):
        self.server = program("redis-server", "redis-server")

    def command(self):
        return [self.server, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def answers(self):
        with redis.Redis.from_url(self.url()) as client:
            return client.ping()


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="module")
def redis_server():
    with Redis() as server:
        yield server


if __name__ == "__main__":
    with PostgreSQL() as server:
        environment = os.environ | {"DATABASE_URL": server.new_database()}
        sys.exit(subprocess.run(sys.argv[1:], env=environment).returncode)
