"""One site's journey: backed up live on SQLite, moved to PostgreSQL, and rolled back live there."""

import shutil
import stat
from zipfile import ZipFile

import pytest

from tests.hosted.crowd import Chatter, Echo, chatting
from tests.hosted.deployment import Deployment
from tests.llm.fake import FakeModel
from tests.waiting import wait_until

pytestmark = [pytest.mark.processes, pytest.mark.xdist_group("backups"), pytest.mark.timeout(1200)]

FURNISH = r"""
from django.core.files.storage import default_storage
from django.core.files.base import ContentFile
from rpstudio.llm.models import Provider
from characters.models import Preset
default_storage.save("pictures/灯台.png", ContentFile(b"a picture"))
Provider.objects.create(name="Mine", address="https://models.example/v1", key="sk-kept-0123456789")
Preset.objects.create(name="Odd", source="a\0b \\u0000 灯台🌙")
"""

DESCRIBE = r"""
import json
from django.core.files.storage import default_storage
from rpstudio.llm.models import Provider
from characters.models import Preset
odd = Preset.objects.get(name="Odd")
print(json.dumps({
    "key": Provider.objects.get().key,
    "picture": default_storage.open("pictures/灯台.png").read().decode(),
    "changed": odd.updated_at.isoformat(),
    "source": odd.source,
}))
"""

UPLOAD = """
from characters.models.uploads import Upload
from rpstudio.accounts.models import User
Upload.objects.bulk_create(Upload(owner=User.objects.first(), image=name) for name in {})
"""


@pytest.fixture(scope="module")
def provider():
    with FakeModel() as model:
        model.always(Echo(), purpose="reply")
        yield model


@pytest.fixture(scope="module")
def home(tmp_path_factory, provider):
    """A site on one computer, with a backup that was taken while people chatted."""
    with Deployment(tmp_path_factory.mktemp("home"), **provider.environment) as site:
        site.start("serve")
        site.wait_until_ready()
        site.people = site.populate(3)
        site.python(FURNISH)
        site.backup = site.folder / "site.zip"
        crowd = [Chatter(each, each.chats[0], [site.url("serve")]) for each in site.people]
        crowd[0].exchange()
        with chatting(crowd, 3):
            site.run("backup", site.backup)
        site.kill("serve")
        yield site


def resume(person, site):
    """Whatever moment the backup caught, its chat is whole, and a reply that was owed comes."""
    chatter = Chatter(person, person.chats[0], [site.url("serve")])
    chatter.acknowledged = chatter.idle_chat()["state"]["pings"]
    chatter.check()
    return chatter


def test_a_site_moves_to_postgresql_and_is_rolled_back_live(
    home, tmp_path, provider, postgresql, redis_server
):
    services = {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis_server.url()}
    with Deployment(tmp_path, **services, **provider.environment) as site:
        site.run("restore", "-", piped=home.backup.read_bytes())
        site.start("serve")
        before, after = home.python(DESCRIBE), site.python(DESCRIBE)
        assert after == before | {"source": "a\ufffdb \\u0000 灯台🌙"}
        assert after["key"] == "sk-kept-0123456789"
        site.wait_until_ready()
        first, *others = [resume(person, site) for person in home.people]
        assert first.ask("GET", "/search", params={"q": "pong"})["items"]

        with chatting(others, 2):
            site.run("backup", tmp_path / "hosted.zip")
        kept = first.texts()
        first.exchange()
        refusal = site.run("restore", tmp_path / "hosted.zip", check=False)
        assert (refusal.returncode, "--replace" in refusal.stderr) == (1, True)
        site.run("restore", tmp_path / "hosted.zip", "--replace")
        wait_until(
            lambda: site.log().count("RP Studio is at") == 2, "the site to start afresh", 120
        )
        assert first.texts() == kept
        resume(home.people[0], site).exchange()


def test_a_backup_is_private(home):
    assert stat.S_IMODE(home.backup.stat().st_mode) == 0o600


def test_a_backup_from_the_wrong_data_folder_fails_and_replaces_no_good_one(home, tmp_path):
    without_files = shutil.ignore_patterns("uploads", "secret-key")
    wrong = shutil.copytree(home.folder / "data", tmp_path / "wrong", ignore=without_files)
    good = home.backup.read_bytes()
    refusal = home.run("backup", home.backup, "--data-dir", wrong, check=False)
    assert (refusal.returncode, f"uploads are not in {wrong}" in refusal.stderr) == (1, True)
    assert home.backup.read_bytes() == good


def test_a_backup_that_cannot_be_used_changes_nothing(home, tmp_path):
    cut, partial = tmp_path / "cut.zip", tmp_path / "partial.zip"
    cut.write_bytes(home.backup.read_bytes()[:-500])
    with ZipFile(home.backup) as whole, ZipFile(partial, "w") as archive:
        for name in whole.namelist():
            if "rp_sessions_entry" not in name:
                archive.writestr(name, whole.read(name))
    count = "from sessions.models import Entry; print(Entry.objects.count())"
    entries = home.python(count)
    for file, cause in [(cut, "is damaged"), (partial, "rp_sessions_entry was not restored")]:
        refusal = home.run("restore", file, "--replace", check=False)
        assert (refusal.returncode, cause in refusal.stderr) == (1, True), refusal.stderr
    assert home.python(count) == entries > 0


def test_the_replaced_sites_uploads_go_once_a_restore_has_succeeded(home, tmp_path):
    site = Deployment(tmp_path)
    uploads = shutil.copytree(home.folder / "data", tmp_path / "data") / "uploads"

    def files():
        return {file: file.read_bytes() for file in uploads.rglob("*") if file.is_file()}

    (tmp_path / "elsewhere").mkdir()
    (uploads / "linked").symlink_to(tmp_path / "elsewhere")
    (uploads / "notes.txt").write_text("No row names this.")
    backed_up = files()
    later, *outside = names = ["pictures/later.png", "../outside.png", "linked/outside.png"]
    for name in names:
        (uploads / name).write_text("Since the backup.")
    site.python(UPLOAD.format(names))

    # This one fails at its last file, whose folder cannot be made.
    with ZipFile(shutil.copy(home.backup, tmp_path / "blocked.zip"), "a") as blocked:
        blocked.writestr("uploads/notes.txt/one.png", "")
    before = files()
    refusal = site.run("restore", blocked.filename, "--replace", check=False)
    assert (refusal.returncode, "Nothing was restored" in refusal.stderr) == (1, True)
    assert files() == before

    site.run("restore", home.backup, "--replace")
    assert not (uploads / later).exists()
    assert files() == backed_up
    assert all((uploads / name).exists() for name in outside)


def test_an_older_versions_backup_is_brought_up_to_date(home, tmp_path):
    old, new = Deployment(tmp_path / "old"), Deployment(tmp_path / "new")
    shutil.copytree(home.folder / "data", old.folder / "data")
    old.run("manage", "migrate", "django_celery_beat", "0011")  # Before tasks could expire.
    old.run("backup", tmp_path / "old.zip")
    new.run("restore", tmp_path / "old.zip")
    assert new.python(
        "from django_celery_beat.models import PeriodicTask;"
        "print(PeriodicTask.objects.filter(expire_seconds=None).count())"
    )
