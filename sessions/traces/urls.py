from django.urls import path

from sessions.traces import views

app_name = "traces"
urlpatterns = [
    path("chats/<uuid:session_id>/trace/", views.newest, name="newest"),
    path("chats/<uuid:session_id>/trace/<int:trace_id>/", views.turn, name="turn"),
]
