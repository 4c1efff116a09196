from django.urls import include, path

from rpstudio.accounts import admission, auth, ownership, pages

urlpatterns = [
    path("welcome/<str:secret>/", ownership.claim_site, name="claim-site"),
    path("invited/<str:secret>/", admission.accept_invitation, name="invitation"),
    path("admin/login/", auth.admin_sign_in, {"site": "admin"}),
    path("studio/login/", auth.admin_sign_in, {"site": "studio"}),
    path("account/", pages.account, name="account"),
    path("account/identities/new/", pages.identity, name="account-identity"),
    path("account/identities/<int:identity_id>/", pages.identity, name="account-identity"),
    path(
        "account/identities/<int:identity_id>/delete/",
        pages.delete_identity,
        name="account-identity-delete",
    ),
    path("account/tokens/", pages.tokens, name="account-tokens"),
    path("account/tokens/<int:token_id>/revoke/", pages.revoke_token, name="account-token-revoke"),
    path("account/delete/", pages.delete_account, name="account-delete"),
    path("accounts/", include("allauth.account.urls")),
]
