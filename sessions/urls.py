from django.urls import path

from characters.models import ChatGroup, Persona
from sessions.pages.chat import chat_opening, chat_page, side_panel, steer_fields
from sessions.pages.lists import chat_list, sidebar, start_chat
from sessions.pages.options import chat_behaviour, chat_options

app_name = "sessions"
urlpatterns = [
    path("chats/", chat_list, name="chats"),
    path("chats/recent/", sidebar, name="recent"),
    path("chats/<uuid:pk>/", chat_page, name="chat"),
    path("chats/<uuid:pk>/opening/", chat_opening, name="opening"),
    path("chats/<uuid:pk>/steer/", steer_fields, name="steer"),
    path("chats/<uuid:pk>/panel/", side_panel, name="panel"),
    path("chats/<uuid:pk>/options/", chat_options, name="options"),
    path("chats/<uuid:pk>/behaviour/", chat_behaviour, name="behaviour"),
    path("personas/<uuid:pk>/chat/", start_chat, {"kind": Persona}, name="start-persona"),
    path("groups/<uuid:pk>/chat/", start_chat, {"kind": ChatGroup}, name="start-chatgroup"),
]
