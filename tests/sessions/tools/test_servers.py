"""Against the SDK's own server, on loopback."""

import socket
import threading

import pytest
import uvicorn
from django.contrib.auth.models import Group
from mcp.server.mcpserver import MCPServer

from sessions.tools.catalogue import servers_for
from sessions.tools.models import ToolServer
from tests.chatting import make_persona
from tests.sessions.context.stories import scene_for
from tests.waiting import wait_until

TOKEN = "a-token-for-the-tides"


class Harbour:
    def __init__(self):
        self.tokens = set()
        tools = MCPServer("harbour")

        @tools.tool(name="tide.table")
        def tide(port: str) -> str:
            """When the tide turns."""
            return f"High water at {port}: 06:12"

        app = tools.streamable_http_app()

        async def watched(scope, receive, send):
            self.tokens.add(dict(scope.get("headers", ())).get(b"authorization"))
            await app(scope, receive, send)

        listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        config = uvicorn.Config(watched, log_config=None, ws="none", timeout_graceful_shutdown=1)
        self.server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self.server.run, args=([listener],), daemon=True)
        self.thread.start()
        wait_until(lambda: self.server.started)

    def stop(self):
        self.server.should_exit = True
        self.thread.join()


@pytest.fixture
def harbour(site):
    running = Harbour()
    yield running
    running.stop()


@pytest.fixture
def add(client, site_owner, harbour):
    def through_the_admin(**fields):
        client.force_login(site_owner)
        form = {"name": "sea", "address": harbour.address, "enabled": "on", **fields}
        return client.post("/admin/tools/toolserver/add/", form, follow=True).text

    return through_the_admin


def test_staff_add_a_server_and_a_character_uses_it(add, harbour, talk, model):
    assert "Tools that sea offers: 1" in add(for_everyone="on", token=TOKEN)
    assert TOKEN not in ToolServer.objects.get().sealed_token
    chat = talk(scene=scene_for())
    model.call("sea_tide_table", {"port": "Whitby"})
    chat.say("When is high water?")
    assert model.requests[-1].last == "High water at Whitby: 06:12"
    assert harbour.tokens - {None} == {f"Bearer {TOKEN}".encode()}

    harbour.stop()
    model.call("sea_tide_table", {"port": "Whitby"})
    chat.say("And now?")
    assert "not working" in model.requests[-1].last
    assert chat.texts[-1] == "All right."


def test_a_server_that_does_not_answer_is_saved_with_its_problem(add, harbour):
    assert "sea did not answer" in add(address=f"{harbour.address}/elsewhere")
    assert ToolServer.objects.get().problem


def test_a_call_is_refused_to_someone_who_may_not_use_the_server(add, talk, model):
    add()
    model.call("sea_tide_table", {"port": "Whitby"})
    talk(scene=scene_for()).say("When is high water?")
    assert "sea_tide_table" not in str(model.requests[0].body["tools"])
    assert model.requests[-1].last.startswith("There is no tool")


def test_who_may_use_a_server(ming, stranger, site_owner):
    keeper, other = make_persona(ming), make_persona(ming)
    server = ToolServer.objects.create(name="sea")

    def users(persona=keeper):
        everyone = (ming, stranger, site_owner)
        return [u.username for u in everyone for _ in servers_for(u, persona)]

    assert users() == ["owner"]
    for name in ("crew", "pilots"):
        server.groups.add(group := Group.objects.create(name=name))
        ming.groups.add(group)
    assert users() == ["ming", "owner"]
    ToolServer.objects.update(for_everyone=True)
    server.personas.add(keeper)
    assert (users(), users(other)) == (["ming", "stranger", "owner"], [])
    ToolServer.objects.update(enabled=False)
    assert users() == []
