from django.contrib.auth.models import Group
from django.urls import reverse

from rpstudio.accounts.models import User


def make_moderator():
    user = User.objects.create_user("warden", is_staff=True)
    user.groups.add(Group.objects.get(name="Moderators"))
    return user


def list_of(model):
    return reverse(f"admin:moderation_{model}_changelist")
