"""One person's private things, each marked so that a leak of it can be recognised."""

import re
from datetime import timedelta
from io import BytesIO
from pathlib import PurePath

from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image

from characters.knowledge.models import KnowledgeBase, KnowledgeEntry
from rpstudio.accounts.models import ApiToken, Identity, User
from rpstudio.llm.models import SamplingProfile
from rpstudio.studio import revisions
from rpstudio.transfer.models import Batch
from sessions.access import visit
from sessions.attachments.uploading import upload
from sessions.models import Mute, Trace
from sessions.posting import post_message
from sessions.rooms import inviting, membership
from sessions.starting import start_session
from tests.chatting import fill_history, make_group, make_persona, make_setting


def picture():
    stored = BytesIO()
    Image.new("RGB", (4, 4)).save(stored, "PNG")
    return ContentFile(stored.getvalue(), "a.png")


class World:
    """A room on a private group, with a guest and a member who was removed, and a private chat."""

    def __init__(self, name):
        #: In what the room's members may see, and in what is for its creator alone.
        self.shared, self.own = f"whisper-of-{name}", f"workings-of-{name}"
        self.owner, self.guest, self.removed = (
            User.objects.create(username=f"{name}{role}") for role in ("", "-guest", "-removed")
        )
        self._create()
        self._chat()

    def _create(self):
        owner, shared, own = self.owner, self.shared, self.own
        rule = {"search": own, "replace": own, "sourceType": "system", "targetChannels": ["user"]}
        self.chatsetting = make_setting(owner, rules=[rule])
        source = f"---\nstatus: [{{key: mood}}]\n---\n{own}"
        self.persona = make_persona(owner, source, name=shared, avatar=picture())
        self.understudy = make_persona(owner, own, name="Understudy")
        self.preset = self.persona.preset
        self.sticker = self.persona.pictures.create(name="smile", image=picture())
        self.chatgroup = make_group(
            owner,
            self.persona,
            make_persona(owner, own),
            name=shared,
            prompt=own,
            avatar=picture(),
            settings=[self.chatsetting],
            speaker_mode="free",
        )
        for creation in (self.chatsetting, self.preset, self.persona, self.chatgroup):
            revisions.save(creation, {"name": f"{creation.name} {shared}"})
        self.knowledgebase = KnowledgeBase.objects.create(owner=owner, name=own)
        self.knowledgeentry = KnowledgeEntry.objects.create(base=self.knowledgebase, title=own)
        self.identity = Identity.objects.create(owner=owner, name=own, description=own)
        self.profile = SamplingProfile.objects.create(owner=owner, name=own)
        ApiToken.objects.issue(owner, own)
        self.token = owner.api_tokens.get()
        self.batch = Batch.objects.create(owner=owner)
        self.report = self.batch.reports.create(file=own, name=own, original={"name": own})

    def _chat(self):
        owner = self.owner
        private = start_session(owner, self.persona).session
        fill_history(private.pk, [self.own, self.own])
        room = inviting.invite(start_session(owner, self.chatgroup))
        for person in (self.guest, self.removed):
            inviting.join(person, room.session.link.secret, person.username)
        self.session = session = room.session
        self.member = session.members.get(user=self.guest)
        self.attachment = upload(owner, ContentFile(self.shared.encode(), "notes.txt"))
        chat = visit(owner, session.pk)
        self.message = post_message(chat, self.shared, attachment_ids=[self.attachment.pk])
        fill_history(session.pk, [self.shared, self.shared])
        self.reply = session.entries.messages().latest("seq")
        membership.remove(visit(owner, session.pk), session.members.get(user=self.removed).pk)
        self.seat, other_seat = session.seats.all()
        until = timezone.now() + timedelta(hours=1)
        self.mute = Mute.objects.create(
            session=session, persona=other_seat.persona, until=until, cause=Mute.Cause.MEMBER
        )
        self.private = private
        self.trace = Trace.objects.create(session=private, variant=1, data={"note": self.own})

    def blanks(self, path):
        """What fills in each `{blank}` of a route."""
        steps = path.split("/")
        # A room shows no traces or summaries, even to its host.
        session = self.private if {"trace", "summary"} & {*steps} else self.session
        named = {
            "chats": session,
            "groups": self.chatgroup,
            "preset": self.preset,
            "presets": self.preset,
            "profiles": self.profile,
            "settings": self.chatsetting,
        }
        subject = next((named[step] for step in steps if step in named), self.persona)
        # In an admin, the third step names the model.
        edited = getattr(self, "".join(steps[3:4]), self.persona)
        rows = {
            "batch_id": self.batch,
            "content_type_id": ContentType.objects.get_for_model(self.persona),
            "id": self.owner,
            "identity_id": self.identity,
            "member_id": self.member,
            "message_id": self.message,
            "mute_id": self.mute,
            "object_id": edited,
            "persona_id": self.persona,
            "pk": subject,
            "reply_id": self.reply,
            "report_id": self.report,
            "seat_id": self.seat,
            "session_id": session,
            "token_id": self.token,
            "trace_id": self.trace,
            "understudy_id": self.understudy,
        }
        image = subject.avatar if "avatar" in steps else self.sticker.image
        return {name: row.pk for name, row in rows.items()} | {
            "app_label": "characters",
            "key": self.attachment.pk.hex,
            "name": "smile" if "shown" in steps else PurePath(image.name).name,
            "number": edited.history.first().pk if "{number}" in path else 0,
            "secret": "a-guess",
            "slug": "none",
            "uidb36": "1",
            "url": "none",
        }


def fill(text, blanks):
    return re.sub(r"\{(\w+)\}", lambda blank: str(blanks[blank[1]]), text)
