from django.contrib import admin
from django.urls import include, path

from rpstudio.studio.sites import studio

urlpatterns = [
    path("", include("rpstudio.accounts.urls")),
    path("models/", include("rpstudio.llm.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("studio/", studio.urls),
    path("admin/", admin.site.urls),
]
