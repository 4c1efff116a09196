from django.urls import path

from sessions.attachments import views

app_name = "attachments"
urlpatterns = [
    path("chats/<uuid:session_id>/files/<int:message_id>/<key>", views.download, name="download")
]
