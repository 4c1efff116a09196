from django.urls import path

from sessions.status import views

app_name = "status"
urlpatterns = [path("chats/<uuid:session_id>/status/<int:seat_id>/", views.edit, name="edit")]
