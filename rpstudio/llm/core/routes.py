"""Everything that a call needs to know about where it goes and who pays, read once beforehand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from hashlib import sha256
from typing import Any, Self

from rpstudio.llm.core.calls import Request
from rpstudio.llm.core.dialects import DIALECTS, Dialect
from rpstudio.llm.core.money import Amount, Prices


def usual_output(context_window: int) -> int:
    return min(8192, context_window // 4)


class Source(StrEnum):
    """Whose model it is."""

    SITE = auto()
    PERSONAL = auto()
    BUILT_IN = auto()


@dataclass(frozen=True, slots=True)
class Endpoint:
    name: str
    address: str
    #: None when the stored key can no longer be decrypted.
    key: str | None = field(default="", repr=False)
    dialect: Dialect = DIALECTS["other"]
    source: Source = Source.SITE
    #: Somebody other than staff typed the address, so it must not lead into a private network.
    public_only: bool = False
    concurrency: int = 256
    #: Seconds to wait for the first token, and half of that for each one after it.
    patience: float = 120


@dataclass(frozen=True, slots=True)
class Target:
    """One model at one provider."""

    name: str
    endpoint: Endpoint
    model_id: str
    context_window: int = 128_000
    max_output: int = 8192
    accepts_images: bool = False
    supports_tools: bool = True
    prices: Prices | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def sized(cls, model_id: str, endpoint: Endpoint, window: int, images: bool = False) -> Self:
        """A model of which little more than the window is known."""
        return cls(model_id, endpoint, model_id, window, usual_output(window), images)

    @property
    def origin(self) -> str:
        """Tells this model's reasoning from another's, without storing an address in a chat."""
        return sha256(f"{self.endpoint.address} {self.model_id}".encode()).hexdigest()[:16]

    def output_limit(self, request: Request) -> int:
        return min(request.sampling.max_tokens or self.max_output, self.max_output)


class Strategy(StrEnum):
    FAILOVER = "failover"
    ROUND_ROBIN = "round-robin"
    RANDOM = "random"


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    targets: tuple[Target, ...]
    strategy: Strategy = Strategy.FAILOVER
    #: The id of the user whom calls are metered to. None for the site itself.
    payer: int | None = None
    #: What the payer and the site may spend in a day.
    payer_quota: Amount | None = None
    site_quota: Amount | None = None
    #: See `habits`. By a target's origin, and whether it may think.
    habits: Mapping[tuple[str, bool], int] = field(default_factory=dict, repr=False)

    # Any member may end up answering, so a prompt must suit the least able.

    @property
    def context_window(self) -> int:
        return min(target.context_window for target in self.targets)

    @property
    def max_output(self) -> int:
        return min(target.max_output for target in self.targets)

    @property
    def supports_tools(self) -> bool:
        return all(target.supports_tools for target in self.targets)

    @property
    def accepts_images(self) -> bool:
        """True if any member does: the others get a few words in place of each image."""
        return any(target.accepts_images for target in self.targets)
