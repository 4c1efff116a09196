from django.urls import path

from sessions.recall import pages

app_name = "recall"
urlpatterns = [
    path("chats/search/", pages.search_all, name="all"),
    path("chats/<uuid:session_id>/search/", pages.search_chat, name="chat"),
]
