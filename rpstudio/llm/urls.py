from django.urls import path

from rpstudio.llm.pages import built_in, connecting, dashboard, profiles, usage

app_name = "llm"
urlpatterns = [
    path("setup/", connecting.SetUp.as_view(), name="setup"),
    path("built-in/", built_in.built_in, name="built-in"),
    path("own-key/", connecting.OwnKey.as_view(), name="own-key"),
    path("own-key/forget/", connecting.forget_own_key, name="forget-own-key"),
    path("profiles/", profiles.ProfileList.as_view(), name="profiles"),
    path("profiles/new/", profiles.NewProfile.as_view(), name="new-profile"),
    path("profiles/<int:pk>/", profiles.EditProfile.as_view(), name="profile"),
    path("profiles/<int:pk>/delete/", profiles.DeleteProfile.as_view(), name="delete-profile"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("usage/", usage.usage, name="usage"),
]
