from django.urls import URLPattern

app_name = "speaking"
urlpatterns: list[URLPattern] = []
