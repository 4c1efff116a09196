from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from rpstudio.accounts.auth import UserRequest
from sessions.access import Visit, visit
from sessions.models import Entry, Trace
from sessions.traces.access import may_read_traces
from sessions.traces.sequel import Sequel
from sessions.traces.showing import Shown, rules_on


@never_cache
@login_required
def newest(request: UserRequest, session_id: UUID) -> HttpResponse:
    """The last turn or, with `?message=`, the turn that wrote that message."""
    chat, asked = _behind_the_scenes(request, session_id), request.GET.get("message")
    traces = chat.session.traces.order_by("variant", "pk")
    if asked is None:
        return _page(request, chat, traces.last())
    if not (asked.isdecimal() and len(asked) < 19):
        raise Http404
    message = chat.message(int(asked))
    trace = traces.filter(variant=message.variant).last() if message.variant else None
    return _page(request, chat, trace, None if trace else message)


@never_cache
@login_required
def turn(request: UserRequest, session_id: UUID, trace_id: int) -> HttpResponse:
    chat = _behind_the_scenes(request, session_id)
    return _page(request, chat, get_object_or_404(chat.session.traces, pk=trace_id))


def _behind_the_scenes(request: UserRequest, session_id: UUID) -> Visit:
    chat = visit(request.user, session_id)
    if not may_read_traces(chat):
        raise PermissionDenied(
            _("Traces are for chats of your own, with characters and settings that you may read.")
        )
    return chat


def _page(
    request: UserRequest, chat: Visit, trace: Trace | None, message: Entry | None = None
) -> HttpResponse:
    context: dict[str, object] = {"session": chat.session, "message": message}
    if trace:
        traces = chat.session.traces.values_list("pk", flat=True)
        said = chat.session.entries.messages().filter(seq__lt=trace.variant).order_by("seq").last()
        message = said if said and not said.seat_id else None
        context |= {
            "trace": Shown(trace),
            "sequel": Sequel(chat, trace),
            "earlier": traces.filter(pk__lt=trace.pk).order_by("pk").last(),
            "later": traces.filter(pk__gt=trace.pk).order_by("pk").first(),
        }
    context["message_rules"] = rules_on(chat, message) if message else []
    return render(request, "traces/trace.html", context)
