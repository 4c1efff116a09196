import re
from base64 import b64decode
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from PIL import Image

from rpstudio.problems import Refused
from sessions.attachments import tasks
from sessions.attachments.models import Attachment
from sessions.attachments.uploading import upload
from tests.chatting import Chat, make_setting
from tests.sessions.context.stories import Actor, every_engine, scene_for
from tests.sessions.speaking.company import WHISPER, admit, troupe


def picture(size=(40, 20), kind="PNG", mode="RGB", **options):
    Image.new(mode, size).save(content := BytesIO(), kind, **options)
    return content.getvalue()


def attach(chat, name, content):
    file = SimpleUploadedFile(name, content)
    return chat.client.post(f"/api/sessions/{chat.id}/attachments", {"file": file}).json()["id"]


def images_in(request):
    contents = (each["content"] for each in request.messages if isinstance(each["content"], list))
    return [part["image_url"]["url"] for parts in contents for part in parts if "image_url" in part]


def fetch(chat, user, message, key):
    client = Client()
    client.force_login(user)
    return client.get(f"/chats/{chat.id}/files/{message}/{key.replace('-', '')}")


def test_a_photo_is_turned_upright_shrunk_and_stripped(ming):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "A home address"
    stored = upload(ming, SimpleUploadedFile("a.jpg", picture((3136, 1000), "JPEG", exif=exif)))
    assert Image.open(BytesIO(stored.read())).size == (500, 1568)
    assert b"home address" not in stored.read()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_reads_the_same_however_it_was_saved(ming, encoding):
    text = "灯塔在海角的尽头，守塔人每天傍晚点灯。\n今晚有雾。"
    file = SimpleUploadedFile("notes.txt", text.replace("\n", "\r\n").encode(encoding))
    assert upload(ming, file).read().decode() == text


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 words", "unreadable"),
        (bytes(range(256)) * 9, "unreadable"),
        (picture((300, 300), "JPEG")[:-300], "damaged"),
        (picture((9000, 9000), mode="1"), "too-large"),
        (b"word " * 500_000, "too-large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_by_name(ming, content, code):
    with pytest.raises(Refused, match="odd") as refusal:
        upload(ming, SimpleUploadedFile("odd.bin", content))
    assert refusal.value.problems[0].code == f"attachment.{code}"
    assert not Attachment.objects.exists()


@every_engine
def test_every_engine_shows_pictures_and_files(talk, model, engine):
    chat, actor = talk(scene=scene_for(engine)), Actor(model, engine)
    text = f"Log of the keeper. {'Fog again. ' * 500}The last line."
    files = [attach(chat, "map.png", picture()), attach(chat, "log.txt", text.encode())]
    actor.calls("read", {"reference": f"file:{files[1]}", "offset": 4000})
    chat.say("", attachment_ids=files)
    assert "Log of the keeper." in model.requests[0].text
    assert "The last line." not in model.requests[0].text
    assert "The last line." in actor.prompt
    [address] = images_in(actor.requests[-1])
    assert Image.open(BytesIO(b64decode(address.partition(",")[2]))).size == (40, 20)


def test_only_the_newest_pictures_are_sent(talk, model):
    chat = talk()
    chat.say("Look", attachment_ids=[attach(chat, f"{n}.png", picture()) for n in range(6)])
    assert len(images_in(model.requests[-1])) == 4
    assert len(re.findall(r"\[Picture: \d.png\]", model.requests[-1].text)) == 6


def test_a_file_is_for_members_alone(talk, ming, stranger):
    chat = talk()
    key = attach(chat, "page.html", b"<script>alert(1)</script>")
    message = chat.say("Look", attachment_ids=[key])
    assert fetch(chat, ming, message, key)["Content-Type"] == "text/plain; charset=utf-8"
    assert fetch(chat, stranger, message, key).status_code == 404
    theirs = talk(user=stranger)
    theirs.call("post", "/messages", {"text": "Mine", "attachment_ids": [key]}, status=422)
    admit(ming, chat.id, stranger)
    assert fetch(chat, stranger, message, key).status_code == 200


@pytest.mark.parametrize("for_others", ["", "(A whisper to $1.)"])
def test_a_file_that_came_with_a_whisper_is_whispered_too(talk, model, ming, for_others):
    shown = WHISPER["replace"].replace("{{end}}", "{{else}}" + for_others + "{{end}}")
    whispers = make_setting(ming, rules=[WHISPER | {"replace": shown}])
    group = troupe(ming, "Ada", "Bo", speaker_mode="manual", settings=[whispers], scene=scene_for())
    chat = talk(group)
    files = [attach(chat, "map.png", picture()), attach(chat, "plan.txt", b"Meet at the cove.")]
    chat.say("(to Ada) Read all of this.", attachment_ids=files)
    for name, told in (("Ada", True), ("Bo", False)):
        model.call("read", {"reference": f"file:{files[1]}"})
        chat.say(f"@{name} well?")
        request = model.requests[-1]
        assert ["cove" in request.text, "cove" in request.last] == [told, told]
        assert bool(images_in(request)) == told


def test_a_file_goes_with_the_last_message_that_holds_it(talk, ming):
    chat = talk()
    key = attach(chat, "log.txt", b"Fog again.")
    message = chat.say("Look", attachment_ids=[key])
    path = Path(Attachment.objects.get().file.path)
    branch = Chat(chat.site, ming, chat.do("post", f"/messages/{message}/branch")["id"])
    chat.do("delete", f"/messages/{message}")
    assert fetch(chat, ming, message, key).status_code == 404
    assert fetch(branch, ming, branch.messages[0]["id"], key).content == b"Fog again."
    branch.call("delete")
    assert not path.exists()


def test_a_file_that_was_never_sent_is_dropped(talk):
    chat = talk()
    chat.say("Look", attachment_ids=[attach(chat, "sent.txt", b"Fog.")])
    attach(chat, "unsent.txt", b"Fog.")
    Attachment.objects.update(created_at=timezone.now() - timedelta(days=2))
    attach(chat, "new.txt", b"Fog.")
    tasks.drop_unsent_attachments()
    assert {each.name for each in Attachment.objects.all()} == {"sent.txt", "new.txt"}
