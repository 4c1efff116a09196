import time
from random import Random

import pytest

from tests.llm.fake import FakeModel


@pytest.fixture
def model(transactional_db, monkeypatch):
    """The scripted server, as the site's default model. `tests/llm/fake.py` shows its use.

    Calls are metered from other threads, so the test's own writes must be committed.
    """
    from rpstudio.llm import client, holds

    monkeypatch.setattr(client, "PAUSES", (0,) * len(client.PAUSES))
    monkeypatch.setattr(client, "roster", client.Roster(time.monotonic, Random(1)))
    client.known_mends.clear()
    holds.known_spent.clear()
    with FakeModel() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def other_model():
    """A second scripted server, which nothing points at until the test says so."""
    with FakeModel() as server:
        yield server
