from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile

from characters.models import ChatGroup, Persona
from rpstudio.accounts.auth import UserRequest
from rpstudio.transfer.imports.importer import Importer
from rpstudio.transfer.models import Batch, Report

router = Router(tags=["Import"])


class Imported(Schema):
    file: str
    kind: str | None
    name: str
    counts: dict[str, int] = {}
    problems: list[dict[str, Any]]
    persona_id: UUID | None = None
    chat_setting_id: UUID | None = None
    session_id: UUID | None = None
    group_id: UUID | None = None
    profile_id: int | None = None
    #: For a ZIP, one for each file in it.
    files: list["Imported"] = []
    #: The errors in one sentence, as any refusal has them.
    detail: str = ""


@router.post("/imports", response={200: Imported, 422: Imported}, exclude_unset=True)
def import_file(
    request: UserRequest,
    file: File[UploadedFile],
    persona_id: Form[UUID | None] = None,
    group_id: Form[UUID | None] = None,
) -> Status[Imported]:
    """Any file that the import page takes.

    `persona_id` or `group_id` says whom a chat is with. If it is your own, a chat setting, a
    lorebook, regex scripts or a memory block are added to it.
    """
    target: Persona | ChatGroup | None = None
    if persona_id or group_id:
        model = Persona if persona_id else ChatGroup
        target = get_object_or_404(model.objects.open_to(request.user), pk=persona_id or group_id)
    name = str(file.name)
    reports = Importer(Batch.objects.create(owner=request.user), target).take(name, file)
    files = [_described(report) for report in reports]
    answer = files[0] if [one.file for one in files] == [name] else _bundled(name, files)
    if all(report.is_refused for report in reports):
        errors = (one["message"] for one in answer.problems if one["severity"] == "error")
        answer.detail = " ".join(errors)
        return Status(422, answer)
    return Status(200, answer)


def _described(report: Report) -> Imported:
    made = {f"{name}_id": getattr(report, f"{name}_id") for name in Report.MADE}
    if report.persona and (mount := report.persona.mounts.first()):
        made["chat_setting_id"] = mount.setting_id
    return Imported(
        file=report.file,
        kind=report.kind or None,
        name=report.name,
        counts=report.counts,
        problems=report.problems,
        **{key: pk for key, pk in made.items() if pk},
    )


def _bundled(name: str, files: list[Imported]) -> Imported:
    """Its own problems are its files' errors, each under the name of its file."""
    errors = [
        {**problem, "message": f"{one.file}: {problem['message']}", "file": one.file}
        for one in files
        for problem in one.problems
        if problem["severity"] == "error"
    ]
    return Imported(file=name, kind="archive", name=name, problems=errors, files=files)
