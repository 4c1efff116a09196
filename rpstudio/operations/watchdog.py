"""A thread in each long-running process, for the two things that Beat cannot be asked to notice."""

import logging
import os
import sys
import time
from pathlib import Path
from threading import Thread

from django.conf import settings
from django.db import connection

from rpstudio.operations import pulse

logger = logging.getLogger(__name__)


def start(*, watch_beat: bool = False) -> None:
    Thread(target=_restart_after_restore, args=[_restored_at()], daemon=True).start()
    if watch_beat:
        Thread(target=_watch_beat, daemon=True).start()


def announce_restore() -> None:
    _marker().touch()


def _marker() -> Path:
    return settings.DATA_DIR / "restored"


def _restored_at() -> int | None:
    return _marker().stat().st_mtime_ns if _marker().exists() else None


def _restart_after_restore(known: int | None) -> None:
    """What this process has cached, and perhaps its secret key, belong to the replaced site."""
    while _restored_at() == known:
        time.sleep(1)
    logger.warning("A backup was restored, so this process starts afresh.")
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _watch_beat() -> None:
    silent_before = False
    while True:
        time.sleep(2 * pulse.TICK_SECONDS)
        try:
            # Two looks, since a site that was off or a laptop that slept has had no time to tick.
            if silent_before:
                pulse.alert_if_stalled()
            silent_before = pulse.silence() > 2 * pulse.TICK_SECONDS
        except Exception as error:
            logger.warning("Beat could not be checked: %s", error)
        finally:
            connection.close()
