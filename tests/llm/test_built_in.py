import http.client
from pathlib import Path

import psutil
import pytest
from django.urls import reverse

from rpstudio.llm.core.calls import Purpose, Sampling
from rpstudio.llm.core.errors import Cause
from rpstudio.llm.local import supervisor
from rpstudio.llm.local.choice import GB, SIZES, best_for
from rpstudio.llm.local.status import Phase, Status
from rpstudio.llm.local.supervisor import Lane
from rpstudio.llm.models import Tally
from rpstudio.llm.routing import route_for
from tests.llm.calling import ask, begin, failure, set_policy
from tests.waiting import wait_until

SMALLEST = [*SIZES][-1]
STAND_IN = str(Path(__file__).with_name("stand_in"))
NOTICE = "/models/built-in/"

needs_the_extra = pytest.mark.skipif(
    not supervisor.is_installed(), reason="The “local” extra is not installed."
)


@pytest.fixture
def no_provider(transactional_db, monkeypatch):
    monkeypatch.delenv("RPSTUDIO_LOCAL_MODEL", raising=False)
    yield
    supervisor.stop()


@pytest.fixture
def folder(no_provider, tmp_path, monkeypatch):
    """The owner has named this folder, and a stand-in engine runs what is in it."""
    monkeypatch.setenv("PYTHONPATH", STAND_IN)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    set_policy(local_model=str(tmp_path))
    return tmp_path


def status(lane=Lane.REPLIES):
    return Status.read(lane.status_file)


def saying(text):
    return [{"role": "user", "content": text}]


@pytest.mark.parametrize(
    ("memory", "cores", "size"), [(2, 8, "135M"), (8, 8, "360M"), (16, 8, "1.7B"), (32, 2, "360M")]
)
def test_the_size_suits_the_machine(memory, cores, size):
    assert size in best_for(memory * GB, cores)


def test_with_a_provider_in_the_environment_nothing_is_loaded_or_shown(client, model, ming):
    client.force_login(ming)
    supervisor.warm_up()
    assert not client.post(NOTICE).text.strip()
    assert status().phase == Phase.IDLE


def test_without_the_extra_people_are_told_what_to_do(client, no_provider, ming, monkeypatch):
    monkeypatch.setattr(supervisor, "is_installed", lambda: False)
    client.force_login(ming)
    assert "No model is set up" in client.post(NOTICE).text
    assert failure().cause == Cause.LOCAL_NOT_INSTALLED


@needs_the_extra
class TestTheChild:
    def test_the_page_states_the_size_and_the_progress(
        self, client, no_provider, ming, monkeypatch
    ):
        monkeypatch.setattr(supervisor.weights, "on_disk", lambda model: None)
        set_policy(local_model=SMALLEST)
        client.force_login(ming)
        supervisor.warm_up()
        assert "download of 258.4\xa0MB" in client.get(NOTICE).text
        downloading = Status(SMALLEST, Phase.DOWNLOADING, received=2**20, size=2**21)
        monkeypatch.setattr(supervisor, "status_of", lambda target: downloading)
        assert '<progress value="1048576" max="2097152"' in client.get(NOTICE).text

    def test_it_answers_for_free_comes_back_and_ends_with_its_parent(self, folder, ming):
        supervisor.warm_up()
        first = int(ask(route_for(ming)).text)
        assert first == int(ask().text) != psutil.Process().pid
        assert not Tally.objects.exists()
        assert failure(messages=saying("long")).cause == Cause.CONTEXT_OVERFLOW

        keyless = http.client.HTTPConnection("127.0.0.1", status().port)
        keyless.request("POST", "/v1/chat/completions")
        assert keyless.getresponse().status == 401

        child = supervisor._children[Lane.REPLIES]
        child.kill()
        child.wait()
        assert int(ask().text) != first

        supervisor._children.pop(Lane.REPLIES).communicate(timeout=10)
        assert status() == Status()

    def test_a_reply_does_not_wait_for_background_calls(self, folder):
        stuck = [begin(purpose=Purpose.SUMMARY, messages=saying("endless")) for _ in range(5)]
        wait_until(lambda: status(Lane.BACKGROUND).phase == Phase.READY, timeout=60)
        replying, background = psutil.Process(int(ask().text)), status(Lane.BACKGROUND).process
        assert replying != background
        assert background.nice() == 19
        assert all(call.cancel() for call in stuck)

    def test_naming_another_model_replaces_it(self, folder, tmp_path_factory):
        first = psutil.Process(int(ask().text))
        set_policy(local_model=str(tmp_path_factory.mktemp("another")))
        assert int(ask().text) != first.pid
        assert not first.is_running()

    def test_running_out_of_memory_is_reported_and_can_be_retried(self, client, folder, ming):
        (folder / "too-large").touch()
        assert failure().cause == Cause.LOCAL_FAILED
        client.force_login(ming)
        assert "could not start" in client.get(reverse("llm:built-in")).text
        (folder / "too-large").unlink()
        assert ask().text

    def test_progress_is_reported_only_while_the_download_runs(self, monkeypatch):
        bars, heard = [], []

        def download(model, tqdm_class, **options):
            bars.extend([tqdm_class(total=9, initial=4, unit="B"), tqdm_class(total=2)])
            return "folder"

        monkeypatch.setattr("huggingface_hub.snapshot_download", download)
        supervisor.weights.download(SMALLEST, lambda *progress: heard.append(progress))
        for bar in bars:
            bar.close()
        assert heard == [(4, 9)]

    def test_a_download_that_fails_is_reported(self, folder):
        set_policy(local_model="nobody/nothing")
        refusal = failure()
        assert (refusal.cause, bool(refusal.detail)) == (Cause.LOCAL_FAILED, True)

    @pytest.mark.local_model
    @pytest.mark.timeout(900)
    def test_a_real_reply_from_the_smallest_model(self, no_provider):
        set_policy(local_model=SMALLEST)
        question = saying("What is the capital of France?")
        reply = ask(messages=question, sampling=Sampling(max_tokens=16, top_k=1))
        assert "Paris" in reply.text
        assert reply.usage.completion_tokens
