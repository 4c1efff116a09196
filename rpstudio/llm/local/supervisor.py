"""Starts and stops the built-in model.

Reading a prompt cannot be interrupted, so no queue could keep a summary from holding up a reply.
Calls that nobody awaits therefore get a second process, at the system's lowest priority.
"""

import asyncio
import json
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum, auto
from importlib.util import find_spec
from pathlib import Path

import psutil
from django.conf import settings

from rpstudio.environment import PACKAGE_DIR
from rpstudio.llm.core.calls import Urgency
from rpstudio.llm.core.diagnosis import presentable
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Endpoint, Source, Target
from rpstudio.llm.local import weights
from rpstudio.llm.local.choice import download_size
from rpstudio.llm.local.status import Phase, Status
from rpstudio.llm.routing import route_for

COMMAND = [sys.executable, "-m", "rpstudio.llm.local.child"]
POLL_SECONDS = 0.1


class Lane(StrEnum):
    REPLIES = auto()
    BACKGROUND = auto()

    @property
    def status_file(self) -> Path:
        # Containers can share a data folder, but neither their processes nor their loopback.
        return settings.DATA_DIR / "built-in" / f"{socket.gethostname()}-{self}.json"


#: Kept for their pipes: a child ends when its own is closed.
_children: dict[Lane, subprocess.Popen[str]] = {}


def is_installed() -> bool:
    return all(map(find_spec, ("mistralrs", "huggingface_hub")))


def status_of(target: Target, lane: Lane = Lane.REPLIES) -> Status:
    status = Status.read(lane.status_file)
    return status if status.model == target.model_id else Status(target.model_id)


def warm_up() -> None:
    """Load the built-in model if it is the site's default. This alone never starts a download."""
    target = route_for(None).targets[0]
    is_default = target.endpoint.source == Source.BUILT_IN
    if is_default and is_installed() and weights.on_disk(target.model_id):
        start(target)


def start(target: Target, lane: Lane = Lane.REPLIES) -> None:
    """Does nothing if any process of the site already has it running."""
    if not is_installed():
        raise ModelError(Cause.LOCAL_NOT_INSTALLED)
    from filelock import FileLock

    lane.status_file.parent.mkdir(exist_ok=True)
    with FileLock(lane.status_file.with_suffix(".lock")):
        if status_of(target, lane).phase not in (Phase.IDLE, Phase.FAILED):
            return
        _stop(lane)
        child = _children[lane] = subprocess.Popen(
            COMMAND, stdin=subprocess.PIPE, text=True, cwd=PACKAGE_DIR.parent
        )
        born, size = psutil.Process(child.pid).create_time(), download_size(target.model_id)
        Status(target.model_id, Phase.LOADING, child.pid, born, size=size).write(lane.status_file)
        orders = {
            "status": str(lane.status_file),
            "background": lane == Lane.BACKGROUND,
            "max_output": target.max_output,
        }
        print(json.dumps(orders), file=child.stdin, flush=True)


def stop() -> None:
    for lane in Lane:
        _stop(lane)


def _stop(lane: Lane) -> None:
    if process := Status.read(lane.status_file).process:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    if child := _children.pop(lane, None):
        child.communicate()
    lane.status_file.unlink(missing_ok=True)


async def reach(target: Target, urgency: Urgency) -> Endpoint:
    """Wait, through the download if need be, until the model can take a call."""
    lane = Lane.REPLIES if urgency == Urgency.AWAITED else Lane.BACKGROUND
    if status_of(target, lane).phase != Phase.READY:
        await asyncio.to_thread(start, target, lane)
    while (status := status_of(target, lane)).phase in (Phase.DOWNLOADING, Phase.LOADING):  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)
    if status.phase != Phase.READY:
        raise ModelError(Cause.LOCAL_FAILED, presentable(status.failure, ""))
    return replace(
        target.endpoint,
        name=f"{target.endpoint.name} {lane}",
        address=f"http://127.0.0.1:{status.port}/v1",
        key=status.key,
    )
