from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import time_machine
from django.db import connection, transaction

from chatsettings.models import ChatSetting
from rpstudio.accounts import rates, storage
from rpstudio.accounts.models import Identity, SitePolicy
from rpstudio.accounts.rates import TooOften, throttle
from rpstudio.accounts.storage import MB, charge_storage
from rpstudio.problems import Refused

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


@time_machine.travel(NOON, tick=False)
def test_a_rate_is_per_person_action_and_window(ming, stranger, django_assert_num_queries):
    with django_assert_num_queries(0):
        for _ in range(rates.LIMITS["message"]):
            throttle(ming, "message")
    with time_machine.travel(NOON.replace(minute=7), tick=False):
        with pytest.raises(TooOften, match="Try again in 3 min"):
            throttle(ming, "message")
        throttle(ming, "chat")
        throttle(stranger, "message")
    with time_machine.travel(NOON.replace(minute=10)):
        throttle(ming, "message")


@time_machine.travel(NOON, tick=False)
@pytest.mark.parametrize(("who", "status"), [("ming", 429), ("site_owner", 302)])
def test_every_change_is_counted_but_for_an_owner(request, db, client, monkeypatch, who, status):
    monkeypatch.setitem(rates.LIMITS, "change", 1)
    client.force_login(request.getfixturevalue(who))
    assert client.post("/account/", {"language": "en"}).status_code == 302
    assert client.post("/account/", {"language": "en"}).status_code == status
    assert client.get("/account/").status_code == 200


@transaction.atomic
def upload(user, megabytes):
    row = ChatSetting.objects.create(owner=user, name="lore")
    charge_storage(user, row, megabytes * MB)
    return row


@pytest.fixture
def _ten_megabytes(db):
    SitePolicy.objects.create(storage_mb=10)


@pytest.mark.usefixtures("_ten_megabytes")
class TestStorage:
    def test_what_does_not_fit_is_refused_and_not_kept(self, ming, stranger):
        upload(ming, 6)
        with pytest.raises(Refused, match="past your 10 MB"):
            upload(ming, 5)
        upload(ming, 4)
        upload(stranger, 10)
        assert ChatSetting.objects.filter(owner=ming).count() == 2

    def test_deleting_a_row_frees_its_room(self, ming):
        charge_storage(ming, Identity.objects.create(owner=ming, name="Keeper"), MB)
        upload(ming, 9).delete()
        upload(ming, 8)
        assert storage.used(ming) == 9 * MB

    def test_a_row_is_charged_once_and_may_always_shrink(self, ming):
        row = upload(ming, 6)
        charge_storage(ming, row, 9 * MB)
        SitePolicy.objects.update(storage_mb=1)
        charge_storage(ming, row, 8 * MB)
        assert storage.used(ming) == 8 * MB

    def test_an_owner_and_a_raised_quota_get_more(self, ming, site_owner):
        ming.storage_mb = 20
        upload(ming, 20)
        upload(site_owner, 5000)
        assert (storage.quota(ming), storage.quota(site_owner)) == (20 * MB, None)

    @pytest.mark.django_db(transaction=True)
    def test_uploads_at_once_do_not_share_the_same_room(self, ming):
        def try_upload(_):
            with suppress(Refused):
                upload(ming, 4)
            connection.close()

        with ThreadPoolExecutor(6) as threads:
            list(threads.map(try_upload, range(6)))
        assert storage.used(ming) == 8 * MB


def test_a_charge_writes_no_sql_but_its_insert(ming, monkeypatch):
    first, second = (Identity.objects.create(owner=ming, name=name) for name in "AB")
    charge_storage(ming, first, 1)
    with monkeypatch.context() as patch:
        patch.delattr("django.db.models.sql.compiler.SQLCompiler.as_sql")
        charge_storage(ming, second, 2)
    assert sorted(ming.holdings.values_list("size", flat=True)) == [1, 2]
