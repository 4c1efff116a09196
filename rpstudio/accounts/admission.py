"""Who may create an account. A visitor's invitation waits in their session until they sign up."""

from datetime import timedelta

from django.contrib.auth.views import redirect_to_login
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from rpstudio.accounts.models import Invitation, SitePolicy, User

#: How many accounts one member's rooms may bring in within a day.
GUESTS_A_DAY = 50
#: A room's link may be revoked meanwhile, so what it opened does not stay open.
_GUEST_SECONDS = 3600


def accept_invitation(request: HttpRequest, secret: str) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("/")
    if not Invitation.objects.usable().filter(secret=secret).exists():
        return render(request, "account/signup_closed.html", {"expired": True}, status=404)
    request.session["admission"] = {"invitation": secret}
    return redirect("account_signup")


def welcome_guest(request: HttpRequest, invited_by: User) -> HttpResponse:
    """Send the visitor of a room's link to sign up, where that is allowed, and then back here."""
    until = timezone.now().timestamp() + _GUEST_SECONDS
    request.session["admission"] = {"host": invited_by.pk, "until": until}
    door = "account_signup" if may_sign_up(request) else "account_login"
    return redirect_to_login(request.get_full_path(), door)


def may_sign_up(request: HttpRequest) -> bool:
    policy = SitePolicy.current()
    if policy.sign_up == SitePolicy.SignUp.INVITED:
        return _inviter(request, policy) is not None
    return policy.sign_up == SitePolicy.SignUp.OPEN


def admit(request: HttpRequest, newcomer: User) -> bool:
    """Use up the visitor's invitation. False if others took its last place first."""
    policy = SitePolicy.current()
    newcomer.invited_by = _inviter(request, policy)
    secret = request.session.pop("admission", {}).get("invitation")
    if secret and not Invitation.objects.usable().filter(secret=secret).update(used=F("used") + 1):
        newcomer.invited_by = None
    return newcomer.invited_by is not None or policy.sign_up == SitePolicy.SignUp.OPEN


def _inviter(request: HttpRequest, policy: SitePolicy) -> User | None:
    admission, now = request.session.get("admission", {}), timezone.now()
    if secret := admission.get("invitation"):
        invitation = Invitation.objects.usable().filter(secret=secret).first()
        return invitation.made_by if invitation else None
    if admission.get("until", 0) < now.timestamp():
        return None
    host = User.objects.filter(pk=admission["host"], is_active=True).first()
    if host is None or host.is_staff:
        return host
    recent_guests = host.guests.filter(date_joined__gt=now - timedelta(days=1))
    return host if policy.members_may_invite and recent_guests.count() < GUESTS_A_DAY else None
