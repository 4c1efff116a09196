"""The channel layer of a hosted site."""

import asyncio
import logging
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer
from redis import RedisError

from rpstudio.llm import redis
from rpstudio.loops import on_this_loop

logger = logging.getLogger(__name__)


class PipelinedLayer(RedisPubSubChannelLayer):
    """Its parent publishes one event per round trip, so under load they queue for seconds."""

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        channel = self._get_layer()._get_group_channel_name(group)
        on_this_loop(_Outbox).put(channel, self.serialize(message))


class _Outbox:
    """Sends, in order, whatever gathered during the last round trip."""

    def __init__(self) -> None:
        self._waiting: list[tuple[str, bytes]] = []
        self._sender: asyncio.Task[None] | None = None

    def put(self, channel: str, event: bytes) -> None:
        self._waiting.append((channel, event))
        if not self._sender or self._sender.done():
            self._sender = asyncio.create_task(self._send())

    async def _send(self) -> None:
        while batch := self._waiting:
            self._waiting, pipeline = [], redis.shared().pipeline(transaction=False)
            for channel, event in batch:
                pipeline.publish(channel, event)
            try:
                await pipeline.execute()
            except RedisError as error:
                logger.warning("%d events were not sent: %r", len(batch), error)
