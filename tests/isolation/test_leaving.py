from django.apps import apps
from django.utils import timezone

from chatsettings.models import ChatSetting
from rpstudio.accounts.leaving import close_account
from rpstudio.operations import tables
from sessions.access import visit
from sessions.posting import post_message
from sessions.starting import start_session
from sessions.status.models import Cell
from tests.chatting import make_persona
from tests.isolation.world import World


def tables_that_hold(text):
    every = tables.tables_of(apps)
    return [m._meta.db_table for m in every if text.encode() in b"".join(tables.dump(m))]


def test_a_deleted_account_leaves_nothing_of_its_own_in_any_table_or_file(site, settings, tmp_path):
    site.pause()
    settings.MEDIA_ROOT = tmp_path
    world = World("ming")
    theirs = make_persona(world.guest, visibility="public")
    post_message(start_session(world.owner, theirs), world.own)
    Cell.objects.create(
        persona=theirs, person=world.owner, key="impression", value=world.own, at=timezone.now()
    )
    post_message(visit(world.owner, world.session.pk), world.own)
    post_message(visit(world.guest, world.session.pk), "still here")
    assert len(tables_that_hold(world.own)) > 10

    close_account(world.owner)

    # The room keeps the edition of its rules, so that what they hid stays hidden.
    assert tables_that_hold(world.own) == ["chatsettings_edition"]
    assert not ChatSetting.objects.exists()
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []
    room = visit(world.guest, world.session.pk)
    assert room.is_host
    assert room.session.entries.messages().last().text == "still here"
