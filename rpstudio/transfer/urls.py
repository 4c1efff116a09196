from django.urls import path

from rpstudio.transfer import pictures
from rpstudio.transfer.exports import pages as exports
from rpstudio.transfer.imports import pages as imports
from rpstudio.transfer.imports import reports

app_name = "transfer"
urlpatterns = [
    path("import/", imports.drop_zone, name="import"),
    path("import/<uuid:batch_id>/", reports.report, name="report"),
    path("import/<uuid:batch_id>/files/", imports.upload, name="upload"),
    path("import/<uuid:batch_id>/progress/", imports.progress, name="progress"),
    path("import/originals/<int:report_id>/", reports.original, name="original"),
    path("import/reports/<int:report_id>/mount/", reports.mount_setting, name="mount"),
    path("export/personas/<uuid:pk>.png", exports.persona, {"extension": "png"}, "persona-png"),
    path(
        "export/personas/<uuid:pk>.charx", exports.persona, {"extension": "charx"}, "persona-charx"
    ),
    path("export/presets/<uuid:pk>.md", exports.preset, name="preset"),
    path("export/settings/<uuid:pk>.json", exports.setting, name="setting"),
    path("export/chats/<uuid:pk>.jsonl", exports.chat, {"extension": "jsonl"}, "chat-file"),
    path("export/chats/<uuid:pk>.html", exports.chat, {"extension": "html"}, "chat-page"),
    path("export/account/", exports.account, name="account"),
    path("personas/<uuid:persona_id>/shown/<str:name>", pictures.picture, name="picture"),
]
