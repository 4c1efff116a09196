"""Which model is the built-in one on this machine."""

import os
from functools import cache

import psutil

from rpstudio.llm.core.dialects import Dialect
from rpstudio.llm.core.routes import Endpoint, Source, Target
from rpstudio.llm.models import Policy

GB = 10**9

#: Largest first: the memory that a machine should have, and the size of the download.
SIZES = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (12 * GB, 3_425_000_000),
    "HuggingFaceTB/SmolLM2-360M-Instruct": (3 * GB, 726_000_000),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (0, 271_000_000),
}

# Its address and key are known only once it runs, and it keeps a queue of its own.
_ENDPOINT = Endpoint(
    "@built-in",
    "",
    dialect=Dialect("", thinking={on: {"enable_thinking": on} for on in (True, False)}),
    source=Source.BUILT_IN,
    patience=600,
)


def built_in_target(policy: Policy) -> Target:
    named = os.environ.get("RPSTUDIO_LOCAL_MODEL", "").strip() or policy.local_model
    model = named or best_for(_memory())
    name = model.rstrip("/").rpartition("/")[2]
    return Target(name, _ENDPOINT, model, context_window=4096, max_output=512, supports_tools=False)


def best_for(memory: int) -> str:
    return next(model for model, (needs, _) in SIZES.items() if memory >= needs)


@cache
def _memory() -> int:
    return psutil.virtual_memory().total
