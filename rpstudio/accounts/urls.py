from django.urls import include, path

from rpstudio.accounts import admission, ownership

urlpatterns = [
    path("welcome/<str:secret>/", ownership.claim_site, name="claim-site"),
    path("invited/<str:secret>/", admission.accept_invitation, name="invitation"),
    path("accounts/", include("allauth.account.urls")),
]
