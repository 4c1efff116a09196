from django.utils.translation import gettext as _

from characters.models import Playable
from characters.models.attachments import ATTACHMENTS
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import SitePolicy
from rpstudio.studio.models import Visibility


def standing_of(row: Playable) -> list[str]:
    """For its creator: why it is not listed, or does not work, as they might expect."""
    if row.is_silenced:
        return [_("Staff took its preset down, so it does not speak. Give it another.")]
    mounted = ChatSetting.objects.filter(pk__in=ATTACHMENTS[type(row)]["settings"].ids(row))
    notes = [
        _("Staff took the chat setting “%(name)s” down, so it has no effect.") % {"name": name}
        for name in mounted.exclude(taken_down_at=None).values_list("name", flat=True)
    ]
    if row.staff_rating and row.staff_rating != row.rating:
        notes.append(_("Staff rated it: %(rating)s.") % {"rating": row.get_staff_rating_display()})
    if row.visibility == Visibility.PUBLIC:
        policy = SitePolicy.current()
        if row.is_mature and not policy.allow_mature:
            notes.append(_("This site does not list mature content. Its link works for adults."))
        elif policy.require_review and not row.is_approved:
            notes.append(_("It is listed once staff have reviewed it. Its link works already."))
        elif policy.require_review:
            notes.append(
                _(
                    "Staff approved it. If you publish a change to it or to any of its parts, "
                    "it leaves the gallery until they have reviewed that."
                )
            )
    return notes
