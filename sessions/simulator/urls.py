from django.urls import path

from characters.models import Persona, Preset
from rpstudio.studio.sites import studio
from sessions.simulator.pages import day_page

_page = studio.admin_view(day_page)

app_name = "simulator"
urlpatterns = [
    path("studio/day/persona/<uuid:pk>/", _page, {"kind": Persona}, name="persona"),
    path("studio/day/preset/<uuid:pk>/", _page, {"kind": Preset}, name="preset"),
]
