"""A new chat that shares this one's story up to some message."""

from django.db import connection, transaction
from django.db.models import Case, F, IntegerField, UUIDField, Value, When
from django.utils.translation import gettext as _

from rpstudio.accounts.rates import throttle
from sessions.access import Visit
from sessions.ledger import rewinding
from sessions.ledger.signals import story_branched
from sessions.ledger.writing import note_if_newest
from sessions.models import Entry, Member, PersonalMount, Seat, Session
from sessions.speaking import waking

_INHERITED = ("group_id", "speaker_mode", "is_room", "scene", "model", "note", "seed", "kept_rules")


@transaction.atomic
def branch_from(chat: Visit, entry_id: int) -> Visit:
    """Its host, and its only member so far, is whoever branched."""
    chat.require_director()
    throttle(chat.user, "chat")
    with chat.changing(quietly=True):
        message = chat.message(entry_id)
        last = rewinding.end_of(chat, message)
        branch = _empty_copy(chat)
        seats = {
            seat.pk: Seat.objects.create(
                session=branch.session,
                persona_id=seat.persona_id,
                name=seat.name,
                has_left=seat.has_left,
            ).pk
            for seat in chat.seats
        }
        with branch.changing():
            _copy_entries(chat.session, branch.session, last.seq, seats)
            branch.session.last_seq, branch.session.state = last.seq, last.state_after
            note_if_newest(branch, message)
            story_branched.send(Entry, stage=chat, branch=branch, seq=last.seq, seats=seats)
            waking.reschedule(branch)
    branch.mark_read()
    return branch


def _empty_copy(chat: Visit) -> Visit:
    original = chat.session
    session = Session.objects.create(
        title=_("%(title)s (branch)") % {"title": original.title[:180]},
        host=chat.user,
        profile_id=original.profile_id if chat.is_host else None,
        **{name: getattr(original, name) for name in _INHERITED},
    )
    Member.objects.create(session=session, user=chat.user, identity=chat.member.identity)
    PersonalMount.objects.bulk_create(
        PersonalMount(session=session, user=chat.user, setting_id=m.setting_id, position=m.position)
        for m in original.mounts.filter(user=chat.user)
    )
    return Visit(session, chat.user)


def _copy_entries(original: Session, branch: Session, seq: int, seats: dict[int, int]) -> None:
    """Inside the database, since a long chat would take seconds to pass through Python."""
    changed = {
        "session_id": Value(branch.pk, UUIDField()),
        "revision": Value(branch.revision),
        "seat_id": Case(
            *(When(seat=old, then=new) for old, new in seats.items()), output_field=IntegerField()
        ),
    }
    columns = [field.attname for field in Entry._meta.concrete_fields if not field.primary_key]
    story = original.entries.filter(active=True, seq__lte=seq)
    rows = story.values_list(*(changed.get(column, F(column)) for column in columns))
    select, parameters = rows.query.sql_with_params()
    table, *names = map(connection.ops.quote_name, [Entry._meta.db_table, *columns])
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({', '.join(names)}) {select}", parameters)
