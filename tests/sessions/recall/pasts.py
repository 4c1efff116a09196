from sessions.ledger.writing import next_seq
from sessions.models import Entry
from sessions.stage import Stage

FILLER = "Rain came over the harbour again and the gulls went quiet for a while. " * 4


def give_past(session_id, texts, senders=None):
    """Store many messages at once, as an import does. The host and the character take turns."""
    stage = Stage.load(session_id)
    person = {"source": "user", "sender": stage.host.name, "author": stage.host.user}
    character = {"source": "character", "sender": str(stage.seats[0]), "seat": stage.seats[0]}
    with stage.changing(quietly=True):
        session = stage.session
        entries = [
            Entry(
                session=session,
                seq=next_seq(stage),
                revision=session.revision,
                text=text,
                **(character if n % 2 else person) | ({"sender": senders[n]} if senders else {}),
            )
            for n, text in enumerate(texts)
        ]
        return Entry.objects.bulk_create(entries, batch_size=500)
