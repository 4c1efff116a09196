"""Two web processes, a worker and Beat on PostgreSQL and Redis, while things go wrong.

Each test has people chat through one fault. `chatting` then checks that no acknowledged message
is lost, that each was answered once, that each changed the state once, and that no chat is busy.
"""

import sys
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
from redis import Redis
from websockets.sync.client import connect

from tests.hosted.crowd import Chatter, Echo, chatting
from tests.hosted.deployment import Deployment
from tests.llm.fake import FakeModel
from tests.services import free_port
from tests.waiting import wait_until

pytestmark = [
    pytest.mark.hosted,
    pytest.mark.processes,
    pytest.mark.xdist_group("faults"),
    pytest.mark.timeout(900),
]

WEB = ("web-1", "web-2")
QUIET = {"privateAfterthought": False, "memory": {"enabled": False}}
#: In each test, which makes over 1,000 in all.
MESSAGES = 150
#: The command line, with quota holds that lapse in seconds instead of a minute.
WITH_SHORT_HOLDS = """
from rpstudio.cli import main
from rpstudio.llm import holds
holds.LEASE_SECONDS = 3
main()
"""


@pytest.fixture(scope="module")
def provider():
    with FakeModel() as model:
        model.echo = Echo()
        model.always(model.echo, purpose="reply")
        yield model


@pytest.fixture(scope="module")
def hosted(tmp_path_factory, postgresql, redis_server, provider):
    services = {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis_server.url()}
    variables = services | provider.environment | {"RPSTUDIO_MODEL_PATIENCE": "30"}
    with Deployment(tmp_path_factory.mktemp("hosted"), **variables) as site:
        site.run("migrate")
        site.start(*WEB, "worker", "beat")
        site.people = site.populate(16)
        site.wait_until_ready()
        yield site
        assert provider.key not in site.log()
        assert "ping 1" not in site.log()


@pytest.fixture(scope="module")
def crowd(hosted):
    return [chatter_for(hosted, person) for person in hosted.people]


def errors_shown(crowd):
    return {error for chatter in crowd for error in chatter.errors}


def process_that_asked(hosted, request):
    for name, process in hosted.processes.items():
        connections = psutil.Process(process.pid).net_connections("tcp")
        if request.connection in {each.laddr.port for each in connections}:
            return name
    raise AssertionError("Nobody is waiting for that request.")


def is_connected_to_redis(hosted, name):
    port = urlsplit(hosted.environment["REDIS_URL"]).port
    connections = psutil.Process(hosted.processes[name].pid).net_connections("tcp")
    return any(each.raddr and each.raddr.port == port for each in connections)


def watch(hosted, person, name):
    url = hosted.url(name)
    return connect(
        f"ws{url[4:]}/chats/{person.chats[0]}/socket",
        origin=url,
        additional_headers={"Cookie": f"sessionid={person.cookie}"},
        max_queue=None,
    )


def sees_a_new_reply(socket, chatter):
    """Without asking, so the news has come through Redis."""
    chatter.exchange()
    frames = iter(lambda: socket.recv(timeout=30), None)
    return any(f"pong {chatter.acknowledged}" in frame for frame in frames)


def execute(hosted, statement):
    with psycopg.connect(hosted.environment["DATABASE_URL"]) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def chatter_for(hosted, person, chat=0):
    return Chatter(person, person.chats[chat], [hosted.url(name) for name in WEB])


def test_a_web_process_is_killed_mid_turn(hosted, provider, crowd):
    with chatting(crowd, MESSAGES):
        with provider.echo.holding() as held:
            victim = process_that_asked(hosted, held[0])
            hosted.kill(victim)
        hosted.start(victim)
    hosted.wait_until_ready()
    assert held[0].hung_up
    assert not errors_shown(crowd)


def test_what_a_killed_process_held_of_the_quotas_is_freed(hosted, provider):
    [person] = hosted.populate(1, name="stranded", scene=QUIET)
    port, redis = free_port(), Redis.from_url(hosted.environment["REDIS_URL"])
    chatter = Chatter(person, person.chats[0], [f"http://127.0.0.1:{port}"])

    def held():
        """Each purse's holds, by name."""
        purses = redis.keys("rpstudio:held:*")
        return {(purse, hold) for purse in purses for hold in redis.zrange(purse, 0, -1)}

    hosted.launch("doomed", [sys.executable, "-c", WITH_SHORT_HOLDS, "web", "--port", str(port)])
    others, gate = held(), provider.hold("pong ", "1", purpose="reply")
    chatter.ask("POST", "/messages", json={"text": "ping 1", "client_id": "1"})
    gate.wait(60)
    assert process_that_asked(hosted, provider.requests[-1]) == "doomed"
    assert len(stranded := held() - others) == 2  # Of the person's quota, and of the site's.
    hosted.kill("doomed")

    # Another process takes the turn over, and finds neither purse held.
    chatter = chatter_for(hosted, person)
    assert not chatter.idle_chat()["error"]
    assert chatter.texts() == ["ping 1", "pong 1"]
    assert not stranded & held()


def test_a_worker_is_killed_mid_job(hosted, provider, crowd):
    source = "---\nstatus: [{key: trust, initial: 10, writer: judge}]\n---\nYou are Ada."
    [person] = hosted.populate(1, name="judged", source=source, scene=QUIET)
    judged = chatter_for(hosted, person)
    first_try = provider.hold('{"trust": ', '"+1"}', purpose="judge")
    provider.always({"trust": "+1"}, purpose="judge")
    with chatting(crowd, MESSAGES):
        judged.exchange()
        first_try.wait(60)
        hosted.kill("worker")
        hosted.start("worker")
        # In place of waiting minutes for the dead worker's lease to run out.
        execute(hosted, "UPDATE status_review SET due_at = now() WHERE due_at IS NOT NULL")
        unfinished = "SELECT 1 FROM status_review WHERE due_at IS NOT NULL"
        wait_until(lambda: not execute(hosted, unfinished), "the job to be taken up", 120)
    assert judged.ask("GET")["status"] == {"Isolde": {"trust": 11}}
    assert len(provider.asked("judge")) == 2


def test_two_beats_run(hosted, crowd):
    just_now = datetime.now(UTC) - timedelta(minutes=1)
    source = f"---\nrhythm:\n  greet:\n    morning: {just_now:%H:%M}\n---\nYou are Ada. ping 0"
    scene = QUIET | {"privateGreetings": True}
    [person] = hosted.populate(1, 6, name="greeted", source=source, scene=scene)
    greeted = [chatter_for(hosted, person, chat) for chat in range(6)]
    due = "UPDATE rp_sessions_seat SET check_at = now() - interval '5 minutes'"
    hosted.start("beat-2")
    with chatting(crowd, MESSAGES):
        wait_until(lambda: is_connected_to_redis(hosted, "beat-2"), "the second Beat's first tick")
        # The second time, even the seats have forgotten that they were checked.
        for _ in range(2):
            execute(hosted, due)
            unchecked = "SELECT 1 FROM rp_sessions_seat WHERE check_at < now()"
            wait_until(lambda unchecked=unchecked: not execute(hosted, unchecked), "the checks")
    hosted.kill("beat-2")
    for chatter in greeted:
        assert not chatter.idle_chat()["error"]
        assert chatter.texts() == ["pong 0"]


def test_redis_restarts(hosted, provider, crowd, redis_server):
    person = hosted.people[0]
    with watch(hosted, person, "web-1") as one, watch(hosted, person, "web-2") as other:
        with chatting(crowd, MESSAGES):
            with provider.echo.holding():
                redis_server.stop()
            before = crowd[1].acknowledged
            wait_until(lambda: crowd[1].acknowledged > before + 1, "chat to go on without Redis")
            redis_server.start()
        hosted.wait_until_ready()
        assert sees_a_new_reply(one, crowd[0])
        assert sees_a_new_reply(other, crowd[0])
    assert not errors_shown(crowd)


def test_postgresql_restarts(hosted, provider, crowd, postgresql):
    with chatting(crowd, MESSAGES):
        with provider.echo.holding():
            postgresql.stop()
        time.sleep(2)
        postgresql.start()
    assert not errors_shown(crowd)


def test_the_provider_stalls(hosted, provider, crowd):
    with chatting(crowd, MESSAGES), provider.echo.holding() as held:
        provider.echo.gate = None
        wait_until(lambda: all(request.hung_up for request in held), "the site to give up")
    [shown] = errors_shown(crowd)
    assert "took too long" in shown


def test_everything_stops_for_an_upgrade(hosted, provider, crowd):
    everything = list(hosted.processes)
    with chatting(crowd, MESSAGES):
        with provider.echo.holding():
            assert hosted.stop(*everything) == [0] * len(everything)
        hosted.run("migrate")
        hosted.start(*everything)
    hosted.wait_until_ready()
    assert not errors_shown(crowd)
