"""Takes the engine's place in the child process, for the tests that need no real model."""

import os
import threading
from pathlib import Path
from types import SimpleNamespace as Made

ChatCompletionRequest = Made
Which = Made(Plain=Made)


class Runner:
    def __init__(self, which, **options):
        if (Path(which.model_id) / "too-large").exists():
            os._exit(9)

    def send_chat_completion_request(self, request):
        said = request.messages[-1]["content"]
        if said == "endless":
            threading.Event().wait()
        if said == "long":
            raise ValueError("Prompt sequence length is greater than 8192")
        delta = Made(content=str(os.getpid()), reasoning_content=None)
        usage = Made(prompt_tokens=7, completion_tokens=1)
        yield Made(choices=[Made(delta=delta, finish_reason="stop")], usage=usage)
