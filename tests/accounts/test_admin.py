import pytest
from django.contrib.auth.models import Permission

from rpstudio.accounts import leaving
from rpstudio.accounts.models import Identity, Invitation, SitePolicy, User
from tests.accounts.conftest import PASSWORD

USERS = "/admin/accounts/user"
NO_INLINES = {
    f"{inline}-{count}_FORMS": 0
    for inline in ("emailaddress_set", "api_tokens")
    for count in ("TOTAL", "INITIAL")
}


@pytest.fixture
def admin(site_owner, client):
    client.force_login(site_owner)
    return client


def test_staff_add_an_account(admin):
    admin.post(f"{USERS}/add/", {"username": "wren", "password1": PASSWORD, "password2": PASSWORD})
    wren = User.objects.get(username="wren")
    assert wren.check_password(PASSWORD)
    assert "wren" in admin.get(f"{USERS}/{wren.pk}/change/").text


def test_only_an_owner_hands_out_powers(ming, stranger, site_owner, client):
    ming.is_staff = True
    ming.save()
    ming.user_permissions.set(Permission.objects.filter(content_type__model="user"))
    client.force_login(ming)
    form = {"username": "renamed", "is_active": "on", "is_superuser": "on"} | NO_INLINES
    client.post(f"{USERS}/{stranger.pk}/change/", form)
    assert not User.objects.get(username="renamed").is_superuser
    for action in ("change", "password", "delete"):
        assert client.post(f"{USERS}/{site_owner.pk}/{action}/", form).status_code == 403


def test_somebody_who_is_made_staff_keeps_their_limits_until_an_owner_lifts_them(admin, ming):
    page = f"{USERS}/{ming.pk}/change/"
    for unticked, exempt in [({}, False), ({}, False), ({"keeps_limits": False}, True)]:
        shown = admin.get(page).context["adminform"].form["keeps_limits"].value()
        form = {"username": "ming", "is_staff": "on", "keeps_limits": shown} | unticked
        admin.post(page, form | NO_INLINES)
        ming.refresh_from_db()
        assert (ming.is_staff, ming.is_exempt) == (True, exempt)


def test_an_owner_cannot_lock_themselves_out(admin, site_owner):
    admin.post(f"{USERS}/{site_owner.pk}/change/", {"username": "keeper"} | NO_INLINES)
    assert User.objects.get(is_active=True, is_superuser=True).username == "keeper"
    assert admin.get(f"{USERS}/{site_owner.pk}/delete/").status_code == 403


def test_deleting_goes_the_same_way_as_leaving_and_shows_nothing_private(admin, ming):
    Identity.objects.create(owner=ming, name="A secret self")
    closed = []

    def note(user, **details):
        closed.append(user.username)

    leaving.account_closing.connect(note)
    assert "A secret self" not in admin.get(f"{USERS}/{ming.pk}/delete/").text
    admin.post(f"{USERS}/", {"action": "delete_selected", "_selected_action": ming.pk, "post": 1})
    assert closed == ["ming"]
    assert not Identity.objects.exists()


def test_an_invitation_shows_its_link(admin):
    form = {"note": "Wren", "places": 1, "expires_at_0": "2040-01-01", "expires_at_1": "12:00"}
    page = admin.post("/admin/accounts/invitation/add/", form, follow=True)
    assert f"http://testserver{Invitation.objects.get().get_absolute_url()}" in page.text


def test_the_policy_is_one_page(admin):
    admin.post(admin.get("/admin/accounts/sitepolicy/").url, {"sign_up": "open", "storage_mb": 5})
    assert SitePolicy.current().sign_up == "open"
