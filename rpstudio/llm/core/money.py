"""What calls cost, and how much of a quota they may take."""

from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from typing import Self

from rpstudio.llm.core.calls import Usage

MILLION = 1_000_000
#: Proactive calls stop here, which keeps the rest of a quota for replies that someone asked for.
PROACTIVE_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Prices:
    """For a million tokens."""

    input: Decimal
    output: Decimal
    cached: Decimal | None = None
    cache_write: Decimal | None = None

    def cost(self, usage: Usage) -> int:
        """In millionths of the currency, so that sums are exact."""
        cached = min(usage.cached_tokens or 0, usage.prompt_tokens)
        written = min(usage.cache_write_tokens or 0, usage.prompt_tokens - cached)
        return ceil(
            (usage.prompt_tokens - cached - written) * self.input
            + cached * (self.input if self.cached is None else self.cached)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + usage.completion_tokens * self.output
        )


@dataclass(frozen=True, slots=True)
class Amount:
    """A quota has two purses: money for models with prices, and tokens for those without."""

    tokens: int = 0
    #: In millionths of the currency.
    money: int = 0

    @classmethod
    def of(cls, usage: Usage, prices: Prices | None) -> Self:
        if prices:
            return cls(money=prices.cost(usage))
        return cls(tokens=usage.prompt_tokens + usage.completion_tokens)

    def __bool__(self) -> bool:
        return bool(self.tokens or self.money)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens - other.tokens, self.money - other.money)
