from django.contrib import admin
from django.urls import include, path

from rpstudio.api import api
from rpstudio.studio.sites import studio

urlpatterns = [
    path("", include("rpstudio.accounts.urls")),
    path("", include("characters.urls")),
    path("", include("sessions.urls")),
    path("", include("sessions.status.urls")),
    path("", include("sessions.memory.urls")),
    path("", include("sessions.context.urls")),
    path("", include("sessions.attachments.urls")),
    path("", include("sessions.traces.urls")),
    path("", include("sessions.recall.urls")),
    path("", include("sessions.rooms.urls")),
    path("", include("sessions.moderation.urls")),
    path("", include("sessions.push.urls")),
    path("", include("rpstudio.transfer.urls")),
    path("", include("rpstudio.operations.urls")),
    path("", include("sessions.simulator.urls")),
    path("api/", api.urls),
    path("models/", include("rpstudio.llm.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("studio/", studio.urls),
    path("admin/", admin.site.urls),
]
