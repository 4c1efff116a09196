from django.urls import path

from sessions.context import views

app_name = "context"
urlpatterns = [path("chats/<uuid:session_id>/summary/", views.summary, name="summary")]
