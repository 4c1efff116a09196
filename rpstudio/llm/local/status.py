"""How far the built-in model has come, in a file that every process on the machine can read."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum, auto
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self

import psutil


class Phase(StrEnum):
    IDLE = auto()
    DOWNLOADING = auto()
    LOADING = auto()
    READY = auto()
    FAILED = auto()


@dataclass(frozen=True, slots=True)
class Status:
    model: str = ""
    phase: str = Phase.IDLE
    pid: int = 0
    #: Tells the child from a later process that was given the same id.
    born: float = 0
    received: int = 0
    size: int = 0
    port: int = 0
    key: str = field(default="", repr=False)
    failure: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            status = cls(**json.loads(path.read_text()))
        except FileNotFoundError:
            return cls()
        if status.phase == Phase.FAILED or status.process:
            return status
        # A child that dies while it loads, and says nothing, has most likely run out of memory.
        return replace(status, phase=Phase.FAILED) if status.phase == Phase.LOADING else cls()

    def write(self, path: Path) -> None:
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            json.dump(asdict(self), draft)
        Path(draft.name).replace(path)

    @property
    def process(self) -> psutil.Process | None:
        try:
            process = psutil.Process(self.pid)
            alive = process.create_time() == self.born and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return None
        return process if alive else None
