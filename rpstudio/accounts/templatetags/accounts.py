from django import template
from django.conf import settings

from rpstudio.accounts.admission import may_sign_up
from rpstudio.accounts.models import SitePolicy
from rpstudio.accounts.ownership import ownerless

register = template.Library()
register.simple_tag(ownerless)
register.simple_tag(may_sign_up)


@register.simple_tag
def site_policy() -> SitePolicy:
    return SitePolicy.current()


@register.simple_tag
def sends_mail() -> bool:
    return settings.SENDS_MAIL
