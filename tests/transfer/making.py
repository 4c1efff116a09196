"""Files as other programs write them, and the ways to hand one in."""

import base64
import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image, PngImagePlugin

from rpstudio.transfer.core.files import File, read_file
from tests.chatting import api_client


def card(spec="chara_card_v2", **fields):
    data = {"name": "Wren", "description": "{{char}} mends nets.", "first_mes": "Mind the ropes."}
    return {"spec": spec, "spec_version": "2.0", "data": data | fields}


def script(find, replace="", **fields):
    named = {"scriptName": "Script", "placement": [2]}
    return named | {"findRegex": find, "replaceString": replace} | fields


def book(*entries, **fields):
    return {"entries": dict(enumerate(entries)), **fields}


def line(text, name="Wren", **fields):
    return {"name": name, "is_user": name == "Ming", "mes": text, **fields}


def jsonl(*lines, **header):
    head = {"user_name": "Ming", "character_name": "Wren", "chat_metadata": {}} | header
    return "\n".join(json.dumps(one, ensure_ascii=False) for one in (head, *lines)).encode()


def picture(colour="teal", size=(8, 12), kind="PNG", **options):
    Image.new("RGB", size, colour).save(file := BytesIO(), kind, **options)
    return file.getvalue()


def png(compressed=False, international=False, **cards):
    info = PngImagePlugin.PngInfo()
    for keyword, value in cards.items():
        add = info.add_itxt if international else info.add_text
        add(keyword, base64.b64encode(as_bytes(value)).decode(), zip=compressed)
    return picture(pnginfo=info)


def zipped(files):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def read(content, name="file.json"):
    return read_file(File(name, lambda: as_bytes(content)))


def codes(reading):
    return [problem.code for problem in reading.problems]


def bring(user, content, name="file.json", *, status=200, **fields):
    upload = SimpleUploadedFile(name, as_bytes(content))
    answer = api_client(user).post("/api/imports", {"file": upload, **fields})
    assert answer.status_code == status, answer.content
    return answer.json()


def bring_persona(user, content, name="file.json"):
    from characters.models import Persona

    return Persona.objects.get(pk=bring(user, content, name)["persona_id"])
