from datetime import datetime, timedelta

from django import template
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from characters.models import ChatGroup, Persona
from rpstudio.accounts.models import User
from sessions.models import Session
from sessions.pages.lists import chats_of

register = template.Library()

TO_CARRY_ON = 5


@register.filter
def ago(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return _("Just now")
    return _("%(time)s ago") % {"time": timesince(moment, depth=1)}


@register.simple_tag
def chats_with(user: User, who: Persona | ChatGroup) -> QuerySet[Session]:
    if isinstance(who, ChatGroup):
        return chats_of(user).filter(group=who)[:TO_CARRY_ON]
    return chats_of(user).filter(group=None, seats__persona=who)[:TO_CARRY_ON]
