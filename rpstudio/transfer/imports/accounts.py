"""What a person has that is no file of its own. Whatever they already have is not doubled."""

from typing import Any

from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.utils.translation import gettext_noop

from rpstudio.accounts.models import User
from rpstudio.llm.models import SamplingProfile
from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.contents import Account
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.imports.creations import Workshop
from rpstudio.transfer.imports.worlds import find_world
from sessions.models import PersonalMount


def restore_account(workshop: Workshop, account: Account, notes: Notes) -> None:
    user = workshop.owner
    for role in account.identities:
        if not user.identities.filter(name=role.name, description=role.description).exists():
            is_default = role.is_default and not user.identities.filter(is_default=True).exists()
            user.identities.create(**role.model_dump() | {"is_default": is_default})
    for values in account.profiles:
        profile = checked_profile(user, values)
        if not user.sampling_profiles.filter(**model_to_dict(profile, exclude=["id"])).exists():
            profile.save()
    for preset in account.presets:
        workshop.named_preset(preset.name, preset.source)
    for knowledge in account.knowledge:
        workshop.knowledge(knowledge)
    mounts = PersonalMount.objects.filter(user=user, session=None)
    mounted = list(mounts.values_list("setting__document", flat=True))
    settings = [workshop.setting(one) for one in account.settings if one not in mounted]
    for name in account.worlds[: limits.MOUNTS]:
        if world := find_world(user, name):
            settings.append(world)
        else:
            wording = gettext_noop("These lorebooks for all chats did not come along: %(names)s.")
            notes.left_out("worlds", wording, name)
    for position, setting in enumerate(settings, len(mounted)):
        mounts.get_or_create(user=user, setting=setting, defaults={"position": position})


def checked_profile(owner: User, values: dict[str, Any]) -> SamplingProfile:
    profile = SamplingProfile(owner=owner)
    for name in values.keys() & model_to_dict(profile, exclude=["id"]):
        setattr(profile, name, values[name])
    try:
        profile.clean_fields(exclude=["owner"])
    except ValidationError as invalid:
        raise Refused(
            *(
                Problem("profile.invalid", "%(cause)s", {"cause": " ".join(causes)}, path=name)
                for name, causes in invalid.message_dict.items()
            )
        ) from None
    return profile
