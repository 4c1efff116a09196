from django.urls import include, path

from rpstudio.accounts import ownership

urlpatterns = [
    path("welcome/<str:secret>/", ownership.claim_site, name="claim-site"),
    path("accounts/", include("allauth.account.urls")),
]
