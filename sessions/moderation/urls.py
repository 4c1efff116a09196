from django.urls import path

from characters.models import ChatGroup, Persona
from sessions.moderation import views

app_name = "moderation"

urlpatterns = [
    path("report/chats/<uuid:session_id>/", views.report_message, name="report-message"),
    path(
        "report/chats/<uuid:session_id>/people/<int:member_id>/",
        views.report_person,
        name="report-person",
    ),
    path(
        "report/chats/<uuid:session_id>/cast/<int:seat_id>/",
        views.report_character,
        name="report-character",
    ),
    path("report/personas/<uuid:pk>/", views.report_creation, {"model": Persona}, "report-persona"),
    path(
        "report/groups/<uuid:pk>/", views.report_creation, {"model": ChatGroup}, "report-chatgroup"
    ),
]
