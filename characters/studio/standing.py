from django.utils.translation import gettext as _

from characters.models import Playable
from rpstudio.accounts.models import SitePolicy
from rpstudio.studio.models import Visibility


def standing_of(row: Playable) -> list[str]:
    """For its creator: why it is not in the gallery as they might expect."""
    if row.is_taken_down:
        return [_("Staff took this down, so it cannot be shared again."), row.takedown_reason]
    notes = []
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
