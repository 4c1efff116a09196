from django.urls import path

from characters import pages
from characters.models import ChatGroup, Persona

app_name = "characters"
urlpatterns = [
    path("", pages.gallery, name="gallery"),
    path("rules/", pages.site_rules, name="rules"),
    path("age/", pages.confirm_age, name="age"),
    path("personas/<uuid:pk>/", pages.introduction, {"kind": Persona}, name="persona"),
    path("groups/<uuid:pk>/", pages.introduction, {"kind": ChatGroup}, name="chatgroup"),
    path("personas/<uuid:pk>/avatar/<name>", pages.avatar, {"kind": Persona}, "persona-avatar"),
    path("groups/<uuid:pk>/avatar/<name>", pages.avatar, {"kind": ChatGroup}, "chatgroup-avatar"),
    path("personas/<uuid:pk>/pictures/<name>", pages.picture, name="picture"),
]
