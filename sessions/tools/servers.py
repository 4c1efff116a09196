"""Tools on MCP servers. Each call has a connection of its own, so no two chats share a session."""

import asyncio
import logging
import re
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from rpstudio.llm.client import run_now
from rpstudio.llm.keys import unseal
from sessions.tools.models import ToolServer
from sessions.tools.tool import Caller, Tool, ToolFailed

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

logger = logging.getLogger(__name__)

LISTING_SECONDS = 15
MOST_TOOLS = 100


def tools_of(server: ToolServer) -> list[Tool]:
    return [
        Tool(
            # The widest name that every provider accepts.
            re.sub(r"[^A-Za-z0-9_-]", "_", f"{server.name}_{listed['name']}")[:64],
            listed["description"],
            listed["parameters"],
            partial(_call, server, listed["name"]),
        )
        for listed in server.tools
    ]


def list_tools(server: ToolServer) -> None:
    """Ask the server what it offers. If it cannot say, what it offered before stays."""
    try:
        server.tools, server.problem = run_now(_list(server)), ""
    except Exception as error:
        server.problem = _cause(error)
    unchanged = ToolServer.objects.filter(pk=server.pk, address=server.address)
    unchanged.update(tools=server.tools, problem=server.problem)


async def _list(server: ToolServer) -> list[dict[str, Any]]:
    async with asyncio.timeout(LISTING_SECONDS), await _client(server) as client:
        listing = await client.list_tools()
        tools = list(listing.tools)
        while listing.next_cursor and len(tools) < MOST_TOOLS:
            listing = await client.list_tools(cursor=listing.next_cursor)
            tools += listing.tools
    return [
        {"name": each.name, "description": each.description or "", "parameters": each.input_schema}
        for each in sorted(tools[:MOST_TOOLS], key=lambda each: each.name)
    ]


async def _call(server: ToolServer, name: str, caller: Caller, arguments: dict[str, Any]) -> str:
    try:
        async with await _client(server) as client:
            result = await client.call_tool(name, arguments)
    except Exception as error:
        logger.warning("The tool server %s failed: %s", server.name, _cause(error))
        raise ToolFailed("The tool's server is not working. Go on without it.") from None
    if result.is_error:
        raise ToolFailed(_text_of(result))
    return _text_of(result)


async def _client(server: ToolServer) -> "Client":
    # The SDK is slow to import and most sites never need it, so it loads late, and off the loop.
    await asyncio.to_thread(import_module, "mcp.client.oauth")
    from mcp import Client
    from mcp.client.oauth import BearerAuth

    token = unseal(server.sealed_token)
    return Client(server.address, auth=BearerAuth(token) if token else None)


def _text_of(result: "CallToolResult") -> str:
    texts = []
    for block in result.content:
        inner = getattr(block, "resource", block)
        texts.append(getattr(inner, "text", f"[{block.type}, which cannot be shown]"))
    if not texts and result.structured_content is not None:
        return to_json(result.structured_content).decode()
    return "\n\n".join(texts)


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
