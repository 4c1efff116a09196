from datetime import timedelta
from io import BytesIO

import pytest
import time_machine
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from characters.models import Persona, Upload
from characters.pictures import clean_picture
from characters.tasks import drop_old_uploads
from tests.chatting import make_persona
from tests.studio.editing import Editor, signed_in, url_of

# Files are removed once a transaction commits.
pytestmark = pytest.mark.django_db(transaction=True)


def picture(colour="red", size=(40, 20), kind="PNG", mode="RGB", **options):
    encoded = BytesIO()
    Image.new(mode, size, colour).save(encoded, kind, **options)
    return encoded.getvalue()


def upload(user, content):
    file = SimpleUploadedFile("picture.png", content)
    return signed_in(user).post(reverse("studio:upload-picture"), {"file": file}).json()


def opened(name):
    with default_storage.open(name) as file:
        return Image.open(BytesIO(file.read()))


def is_red(name):
    return opened(name).convert("RGB").getpixel((0, 0))[0] > 200


def test_a_photo_is_turned_upright_scaled_and_stripped(ming):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "A camera"})
    stored = opened(upload(ming, picture(size=(3000, 1500), kind="JPEG", exif=exif))["name"])
    assert (stored.format, stored.size, dict(stored.getexif())) == ("WEBP", (512, 1024), {})


def test_a_moving_picture_loses_its_metadata_too():
    second = Image.new("RGB", (40, 20), "blue")
    moving = picture(kind="GIF", save_all=True, append_images=[second], comment=b"12 Mill Lane")
    cleaned = clean_picture(SimpleUploadedFile("home.gif", moving))
    assert b"Mill Lane" not in cleaned.read()
    assert Image.open(cleaned).n_frames == 2


def test_a_moving_sticker_still_moves(ming):
    frames = {"save_all": True, "append_images": [Image.new("RGB", (40, 20), "blue")]}
    assert opened(upload(ming, picture(kind="GIF", **frames))["name"]).n_frames == 2


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a whole"),
        (picture(size=(400, 400))[:200], "not a whole"),
        (picture(0, (9000, 8000), mode="1"), "megapixels"),
    ],
    ids=["svg", "cut off", "huge"],
)
def test_what_is_no_usable_picture_is_refused(ming, content, said):
    assert said in upload(ming, content)["errors"][0]
    assert not Upload.objects.exists()


def test_uploads_count_towards_storage(ming):
    ming.storage_mb = 0
    ming.save()
    assert "storage" in upload(ming, picture())["errors"][0]


def test_a_picture_outlasts_a_refused_save_and_is_nobody_elses_to_use(ming, stranger):
    name = upload(ming, picture())["name"]
    for address in (name, "../secret-key"):
        assert (
            signed_in(stranger).get(reverse("studio:picture"), {"name": address}).status_code == 404
        )
        assert not Editor(stranger, Persona).press(name="Thief", picture=address)

    editor = Editor(ming, Persona)
    assert not editor.press(picture=name)
    editor.save(name="Mira", pictures=[{"name": "blush", "image": name, "is_sticker": True}])
    persona = Persona.objects.get()
    assert is_red(persona.avatar.name)
    for address in (persona.avatar_url, f"{reverse('studio:picture')}?name={name}"):
        assert editor.client.get(address)["Content-Type"] == "image/webp"
    assert is_red(persona.pictures.get(name="blush").image.name)


def test_a_new_picture_waits_in_the_draft_and_the_old_one_can_be_restored(ming):
    persona = make_persona(ming)
    editor = Editor(ming, persona).save(
        picture=upload(ming, picture())["name"], visibility="public"
    )
    with_red = persona.history.first()
    editor.save(picture=upload(ming, picture("blue"))["name"])
    assert is_red(Persona.objects.get().avatar.name)
    editor.save("_publish")
    assert not is_red(Persona.objects.get().avatar.name)

    editor.client.post(url_of(persona, "restore", with_red.pk))
    Editor(ming, persona).save("_publish")
    assert is_red(Persona.objects.get().avatar.name)


def test_stickers_can_be_renamed_and_swapped_and_copies_have_their_own_files(ming):
    rows = [
        {"name": each, "image": upload(ming, picture(each))["name"]} for each in ("red", "blue")
    ]
    editor = Editor(ming, Persona).save(name="Mira", pictures=rows)
    red, blue = editor.rows("pictures")
    editor.save(pictures=[red | {"name": "blue"}, blue | {"name": "calm"}])
    original = Persona.objects.get()
    editor.client.post(url_of(original, "duplicate"))
    original.delete()
    found = {each.name: is_red(each.image.name) for each in Persona.objects.get().pictures.all()}
    assert found == {"blue": True, "calm": False}


def test_old_uploads_go_unless_a_draft_needs_them(ming):
    drafted, idle = (upload(ming, picture())["name"] for _ in range(2))
    Editor(ming, make_persona(ming, visibility="public")).save(picture=drafted)
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        drop_old_uploads()
    assert (default_storage.exists(drafted), default_storage.exists(idle)) == (True, False)
