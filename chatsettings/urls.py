from django.urls import URLPattern

app_name = "chatsettings"
urlpatterns: list[URLPattern] = []
