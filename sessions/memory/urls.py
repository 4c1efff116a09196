from django.urls import path

from sessions.memory import views

app_name = "memory"
urlpatterns = [
    path("memory/", views.index, name="index"),
    path("memory/<uuid:persona_id>/", views.of_persona, name="persona"),
]
