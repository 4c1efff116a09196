"""Which model is the built-in one on this machine."""

import os
from functools import cache
from typing import NamedTuple

import psutil

from rpstudio.llm.core.dialects import Dialect
from rpstudio.llm.core.routes import Endpoint, Source, Target
from rpstudio.llm.models import Policy

GB = 10**9


class Size(NamedTuple):
    #: What a machine should have. Memory alone would pick a model that two cores cannot drive.
    memory: int
    cores: int
    download: int


#: Largest first.
SIZES = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Size(12 * GB, 6, 3_425_000_000),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Size(4 * GB, 1, 726_000_000),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Size(0, 1, 271_000_000),
}

# Its address and key are known only once it runs.
_ENDPOINT = Endpoint(
    "@built-in",
    "",
    dialect=Dialect("", thinking={on: {"enable_thinking": on} for on in (True, False)}),
    source=Source.BUILT_IN,
    concurrency=4,
    patience=600,
)


def built_in_target(policy: Policy) -> Target:
    named = os.environ.get("RPSTUDIO_LOCAL_MODEL", "").strip() or policy.local_model
    model = named or _best_here()
    name = model.rstrip("/").rpartition("/")[2]
    return Target(name, _ENDPOINT, model, context_window=4096, max_output=512, supports_tools=False)


def best_for(memory: int, cores: int) -> str:
    return next(
        name for name, size in SIZES.items() if memory >= size.memory and cores >= size.cores
    )


def download_size(model: str) -> int:
    """0 for a model that the owner named, whose size is known only once its download starts."""
    return SIZES[model].download if model in SIZES else 0


@cache
def _best_here() -> str:
    return best_for(psutil.virtual_memory().total, os.cpu_count() or 1)
