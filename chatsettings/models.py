from django.db import models
from django.utils.translation import gettext_lazy as _

from rpstudio.studio.models import Creation


class ChatSetting(Creation):
    """State fields, message rules and prompt injections, to mount on a persona or a group."""

    #: The whole source as it was written, keys that we do not know included.
    document = models.JSONField(_("source"), default=dict, blank=True)

    class Meta:
        verbose_name = _("chat setting")
        verbose_name_plural = _("chat settings")
