from typing import Any

from django import template
from django.contrib.auth.models import AnonymousUser

from rpstudio.accounts.models import User
from rpstudio.llm.core.routes import Source, Target
from rpstudio.llm.local import supervisor, weights
from rpstudio.llm.local.choice import download_size
from rpstudio.llm.local.status import Phase
from rpstudio.llm.routing import environment_target, route_for

register = template.Library()


def built_in_for(user: User | AnonymousUser) -> Target | None:
    """The built-in model, if it is what this person gets without choosing."""
    if not isinstance(user, User) or environment_target():
        return None
    target = route_for(user).targets[0]
    return target if target.endpoint.source == Source.BUILT_IN else None


@register.simple_tag
def built_in_state(user: User | AnonymousUser) -> dict[str, Any] | None:
    target = built_in_for(user)
    if target is None:
        return None
    if not supervisor.is_installed():
        return {"phase": "missing"}
    status = supervisor.status_of(target)
    resting = status.phase == Phase.IDLE and weights.on_disk(target.model_id)
    return {
        "name": target.name,
        "phase": "resting" if resting else status.phase,
        "received": status.received,
        "size": status.size or download_size(target.model_id),
        "failure": status.failure[:300],
    }
