"""Email to the staff about things that only they can put right."""

import logging
from hashlib import sha256

from django.core.cache import cache
from django.core.mail import get_connection, send_mass_mail
from django.utils import translation
from django.utils.functional import Promise

from rpstudio.accounts.models import User

logger = logging.getLogger(__name__)

QUIET_SECONDS = 6 * 3600
QUIET_SECONDS_AFTER_FAILURE = 600


def alert_staff(key: str, subject: str | Promise, body: str | Promise) -> bool:
    """Send once in six hours for each `key`, and say whether it was sent. It never raises.

    Lazy text reaches each reader in their own language.
    """
    throttle = f"alert:{sha256(key.encode()).hexdigest()}"
    try:
        if not cache.add(throttle, True, QUIET_SECONDS_AFTER_FAILURE):
            return False
        logger.warning("%s", subject)
        letters = []
        for user in User.objects.filter(is_staff=True, is_active=True).exclude(email=""):
            with translation.override(user.language):
                letters.append((" ".join(str(subject).split()), str(body), None, [user.email]))
        sent = send_mass_mail(letters, connection=get_connection(timeout=5))
        cache.touch(throttle, QUIET_SECONDS)
    except Exception as error:
        logger.warning("The staff could not be emailed: %r", error)
        return False
    return sent > 0
