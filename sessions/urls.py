from django.urls import path

from characters.models import ChatGroup, Persona
from sessions.pages.chat import chat_page, side_panel
from sessions.pages.lists import chat_list, start_chat
from sessions.pages.options import chat_behaviour, chat_options

app_name = "sessions"
urlpatterns = [
    path("chats/", chat_list, name="chats"),
    path("chats/<uuid:pk>/", chat_page, name="chat"),
    path("chats/<uuid:pk>/panel/", side_panel, name="panel"),
    path("chats/<uuid:pk>/options/", chat_options, name="options"),
    path("chats/<uuid:pk>/behaviour/", chat_behaviour, name="behaviour"),
    path("personas/<uuid:pk>/chat/", start_chat, {"kind": Persona}, name="start-persona"),
    path("groups/<uuid:pk>/chat/", start_chat, {"kind": ChatGroup}, name="start-chatgroup"),
]
