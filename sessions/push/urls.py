from django.urls import path

from sessions.push import views

app_name = "push"
urlpatterns = [
    path("manifest.webmanifest", views.manifest, name="manifest"),
    path("worker.js", views.worker, name="worker"),
    path("notifications/", views.notifications, name="notifications"),
]
