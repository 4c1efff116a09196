from django import template

from rpstudio.accounts.ownership import ownerless

register = template.Library()
register.simple_tag(ownerless)
