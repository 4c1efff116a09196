from datetime import timedelta
from io import BytesIO

import pytest
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from rpstudio.accounts.models import User
from sessions import editing, posting
from sessions.access import visit
from sessions.attachments.uploading import upload
from sessions.branching import branch_from
from sessions.models import Entry, Mute
from sessions.moderation import measures, reporting
from sessions.moderation.models import AuditRecord, Report
from sessions.stage import Stage
from sessions.starting import start_session
from tests.chatting import api_client, make_setting
from tests.sessions.moderation.staff import list_of, make_moderator
from tests.sessions.speaking.company import admit, browser_of, character, troupe

LISTS = ["report", "auditrecord", *(f"moderated{n}" for n in ("mute", "seat", "member", "account"))]


@pytest.fixture
def warden(db):
    return make_moderator()


@pytest.fixture
def desk(warden):
    return browser_of(warden)


@pytest.fixture
def room(ming, stranger):
    session = start_session(ming, troupe(ming, "Ada", "Bo")).session
    admit(ming, session.pk, stranger)
    return session


def act(desk, model, action, rows, *, span=10, query=""):
    data = {"action": action, "_selected_action": [row.pk for row in rows], "span": span}
    return desk.post(list_of(model) + query, data, follow=True)


def minutes_left(session):
    stage = Stage.load(session.pk)
    return {str(m): round((m.until - stage.now) / timedelta(minutes=1)) for m in stage.mutes}


def audited():
    return list(AuditRecord.objects.order_by("pk").values_list("moderator", "action"))


def say(user, session, text):
    return posting.post_message(visit(user, session.pk), text)


def report(user, name, *ids, query=""):
    url = reverse(f"moderation:report-{name}", args=ids) + query
    return browser_of(user).post(url, {"reason": "abuse", "note": "Please look."})


def decide(desk, verdict):
    url = reverse("admin:moderation_report_change", args=[Report.objects.first().pk])
    return desk.post(url, {"verdict": verdict}, follow=True)


def test_moderators_reach_moderation_and_no_keys_or_models(desk, warden, rf):
    request = rf.get("/admin/")
    request.user = warden
    reachable = {
        (model._meta.app_label, model._meta.model_name)
        for model, page in admin.site._registry.items()
        if any(page.get_model_perms(request).values())
    }
    assert {app for app, _ in reachable} == {"moderation", "characters", "chatsettings"}
    assert ("characters", "sitescene") not in reachable
    for url in [
        reverse("admin:llm_provider_changelist"),
        reverse("admin:accounts_user_changelist"),
    ]:
        assert desk.get(url).status_code == 403


def test_other_staff_and_members_are_kept_out(room, ming):
    clerk = browser_of(User.objects.create_user("clerk", is_staff=True))
    messages = f"{list_of('moderatedmessage')}?session={room.pk}"
    seat = reverse("admin:moderation_moderatedseat_change", args=[room.seats.first().pk])
    file = reverse("admin:moderated-file", args=["0"])
    for url in [*map(list_of, LISTS), messages, seat, file, reverse("admin:mute-session")]:
        assert clerk.get(url).status_code == 403, url
        assert browser_of(ming).get(url).status_code == 302
    report(ming, "character", room.pk, room.seats.first().pk)
    assert decide(clerk, "dismiss").status_code == 403


def test_mutes_are_imposed_extended_and_lifted_in_bulk(desk, room, ming):
    act(desk, "moderatedseat", "mute_here_for", room.seats.all())
    assert minutes_left(room) == {"Ada": 10, "Bo": 10}
    act(desk, "moderatedmute", "extend_for", Mute.objects.filter(persona__name="Ada"), span=60)
    assert minutes_left(room) == {"Ada": 70, "Bo": 10}
    found = desk.get(list_of("moderatedmute"), {"q": "ada", "cause__exact": "staff"})
    assert [str(mute) for mute in found.context["cl"].result_list] == ["Ada"]
    assert all(word in found.text for word in ["The Inn", "warden", "1\xa0hour"])
    act(desk, "moderatedmute", "lift", Mute.objects.all())
    assert minutes_left(room) == {}
    assert not desk.get(list_of("moderatedmute")).context["cl"].result_list
    assert [action for _, action in audited()] == ["muted"] * 2 + ["extended"] + ["lifted"] * 2


def test_a_mute_everywhere_holds_in_chats_that_start_later(desk, room, ming):
    ada = room.seats.get(name="Ada").persona
    start_session(ming, ada)
    act(desk, "moderatedseat", "mute_everywhere_for", ada.seats.all())
    assert Mute.objects.count() == 1
    assert minutes_left(start_session(ming, ada).session) == {"Ada": 10}


def test_a_mute_is_imposed_from_a_form(desk, room, stranger):
    add = reverse("admin:moderation_moderatedmute_add")
    found = desk.get(reverse("admin:mute-person"), {"term": "stran"}).json()["results"]
    assert found == [{"id": stranger.pk, "text": "stranger"}]
    assert "either a persona or a person" in desk.post(add, {"span": 60}).text
    absent = {"persona": character(stranger, "Cy").pk, "session": room.pk, "span": 60}
    form = desk.post(add, absent).context["adminform"].form
    assert form.errors == {"session": ["They are not in that chat."]}
    drawn = [[name for _, name in form.fields[f].widget.choices] for f in ("persona", "person")]
    assert drawn == [["Cy"], []]
    assert desk.get(add, {"session": "x", "person": "\0"}).status_code == 200
    desk.post(add, {"person": stranger.pk, "session": room.pk, "span": 60})
    assert minutes_left(room) == {"stranger": 60}


def test_a_staff_mute_stops_a_reply_at_once(talk, ming, model):
    gate = model.hold("As I ", "said.")
    chat = talk(character(ming, "Ada"))
    chat.send("Well?")
    gate.wait()
    act(
        browser_of(make_moderator()),
        "moderatedseat",
        "mute_everywhere_for",
        [chat.session.seats.get()],
    )
    model.wait_for_hang_up()
    chat.wait()
    assert chat.texts == ["Well?"]


@pytest.mark.parametrize("action", ["mute_here_for", "mute_everywhere_for"])
def test_an_open_page_hears_of_a_mute_and_of_its_lifting(talk, socket, ming, action):
    chat, desk = talk(character(ming, "Ada")), browser_of(make_moderator())
    tab = socket(chat)
    act(desk, "moderatedseat", action, chat.session.seats.all())
    muted = tab.until("changes", lambda frame: frame["chat"]["mutes"])
    act(desk, "moderatedmute", "lift", Mute.objects.all())
    lifted = tab.until("changes", lambda frame: not frame["chat"]["mutes"])
    assert lifted["revision"] > muted["revision"]


def test_a_characters_page_gives_its_present_reason_and_lifts_each_mute(desk, warden, room, ming):
    ada, bo = room.seats.all()
    url = reverse("admin:moderation_moderatedseat_change", args=[ada.pk])
    for text in ["nice day", "is it?", "@Ada hush", "@Bo hush"]:
        say(ming, room, text)
    measures.impose(warden, Mute(persona=ada.persona), timedelta(days=7))
    page = desk.get(url).context
    assert page["reason"].startswith("It is muted until")
    assert [times for _, _, times in page["decisions"]] == [1, 1, 2]
    assert {(m.cause, m.imposed_by) for m in page["mutes"]} == {("phrase", ming), ("staff", warden)}
    listed = desk.get(list_of("moderatedseat"), {"q": "ada inn"}).context["cl"].result_list
    assert [seat.muted_until for seat in listed] == [Mute.objects.get(session=None).until]

    for mute in Mute.objects.all():
        desk.post(url, {"lift": mute.pk})
    assert minutes_left(room) == {str(bo): 10}
    assert "no longer is" in desk.get(url).context["reason"]
    assert [action for _, action in audited()] == ["muted", "lifted", "lifted"]


def test_a_characters_page_says_when_the_model_failed(talk, model):
    model.fail(401)
    chat = talk()
    chat.say("Hello")
    url = reverse("admin:moderation_moderatedseat_change", args=[chat.session.seats.get().pk])
    page = browser_of(make_moderator()).get(url).context
    assert page["reason"] == "The model failed to give a reply."
    assert "key" in page["failure"]


def test_a_muted_person_cannot_write_in_that_room(desk, room, stranger):
    act(desk, "moderatedmember", "mute_here_for", room.members.filter(user=stranger))
    with pytest.raises(PermissionDenied):
        say(stranger, room, "hello")
    say(stranger, start_session(stranger, character(stranger, "Cy")).session, "hello")


def test_a_suspended_account_is_shut_out_until_reinstated(desk, room, stranger):
    token, url = api_client(stranger), f"/api/sessions/{room.pk}"
    act(desk, "moderatedaccount", "suspend", [stranger])
    assert token.get(url).status_code == 401
    act(desk, "moderatedaccount", "reinstate", [stranger])
    assert token.get(url).status_code == 200
    assert audited() == [("warden", "suspended"), ("warden", "reinstated")]


def test_a_moderator_cannot_turn_on_staff(desk, warden, site_owner):
    page = act(desk, "moderatedaccount", "suspend", [warden, site_owner])
    assert page.text.count("only an owner moderates staff") == 2
    add = reverse("admin:moderation_moderatedmute_add")
    assert "only an owner" in desk.post(add, {"person": site_owner.pk, "span": 60}).text
    assert not (User.objects.filter(is_active=False))
    assert not (Mute.objects.all())
    assert not (audited())


def test_a_report_outlives_edits_and_its_message_can_be_removed(desk, room, ming, stranger):
    say(ming, room, "good evening")
    rude = say(stranger, room, "<b>rude words</b>")
    assert "Thank you" in report(ming, "message", room.pk, query=f"?message={rude.pk}").text
    editing.edit_message(visit(stranger, room.pk), rude.pk, "sweet words")
    page = decide(desk, "remove").text
    assert "&lt;b&gt;rude words" in page
    assert "ming: good evening" in page
    assert [entry.text for entry in room.entries.messages()] == ["good evening"]
    assert room.entries.filter(data__code="moderated").exists()
    assert (Report.objects.get().status, audited()) == ("upheld", [("warden", "removed")])

    room.delete()
    stranger.delete()
    assert "rude words" in decide(desk, "suspend").text


def test_attached_files_are_seen_by_moderators_and_kept_by_a_report(
    desk, room, ming, stranger, settings, tmp_path
):
    settings.MEDIA_ROOT, picture = tmp_path, BytesIO()
    Image.new("RGB", (900, 900)).save(picture, "PNG")
    contents = {"rude.png": picture.getvalue(), "threat.txt": b"I know where you live."}
    files = [upload(stranger, SimpleUploadedFile(*each)) for each in contents.items()]
    guest = visit(stranger, room.pk)
    sent = posting.post_message(guest, "look", attachment_ids=[each.pk for each in files])

    url = reverse("admin:moderated-file", args=[files[1].pk.hex])
    assert url in desk.get(list_of("moderatedmessage"), {"session": room.pk}).text
    assert desk.get(url, {"session": room.pk}).content == contents["threat.txt"]
    other = start_session(ming, character(ming, "Cy")).session
    assert desk.get(url, {"session": other.pk}).status_code == 404
    assert audited() == [("warden", "read")] * 2

    report(ming, "message", room.pk, query=f"?message={sent.pk}")
    editing.delete_message(visit(stranger, room.pk), sent.pk)
    page = decide(desk, "dismiss").text
    assert "I know where you live." in page
    assert page.count("data:image/webp") == 1


def test_a_removed_message_goes_from_every_branch_that_holds_it(warden, room, ming, stranger):
    before = say(ming, room, "good evening")
    rude = say(stranger, room, "rude words")
    early = branch_from(visit(ming, room.pk), before.pk).session
    assert say(ming, early, "another evening").seq == rude.seq
    late = branch_from(visit(ming, room.pk), rude.pk).session
    twig = branch_from(visit(ming, late.pk), late.entries.get(seq=rude.seq).pk).session
    editing.delete_message(visit(stranger, room.pk), rude.pk)

    measures.remove_message(warden, room, rude.seq)
    left = [[m.text for m in chat.entries.messages().order_by("seq")] for chat in (late, twig)]
    assert left == [["good evening"]] * 2
    assert early.entries.get(seq=rude.seq).text == "another evening"
    assert audited() == [("warden", "removed")] * 2


@pytest.mark.parametrize("reported", ["Rude.", "Rude.\n\nMore."])
def test_a_removed_message_goes_from_the_variants_that_continue_it(warden, talk, model, reported):
    model.say("Polite.", "Rude.", "More.")
    chat = talk()
    chat.say("Hello")
    chat.regenerate()
    chat.do("post", "/continue")
    branch = chat.call("post", f"/messages/{chat.messages[-1]['id']}/branch")["id"]

    measures.remove_message(warden, chat.session, chat.session.entries.get(text=reported).seq)
    left = Entry.objects.filter(kind="message", erased=False).order_by("pk")
    assert [each.text for each in left.filter(session=chat.id)] == ["Hello", "Polite."]
    assert [each.text for each in left.filter(session=branch)] == ["Hello"]
    assert audited() == [("warden", "removed")] * 2


def test_a_reporter_is_never_shown_hidden_text(ming, stranger):
    hide = {"search": "SECRET", "replace": "", "sourceType": "user", "targetChannels": ["user"]}
    session = start_session(
        ming, troupe(ming, "Ada", settings=[make_setting(ming, rules=[hide])])
    ).session
    admit(ming, session.pk, stranger)
    query = f"?message={say(ming, session, 'a SECRET').pk}"
    assert "SECRET" not in report(stranger, "message", session.pk, query=query).text
    assert "SECRET" in Report.objects.get().snapshot


def test_only_what_one_can_see_is_reported(room, ming):
    outsider, seat = User.objects.create_user("outsider"), room.seats.first()
    query = f"?message={say(ming, room, 'hello').pk}"
    assert report(outsider, "message", room.pk, query=query).status_code == 404
    assert report(outsider, "person", room.pk, room.members.first().pk).status_code == 404
    assert report(outsider, "persona", seat.persona_id).status_code == 404
    assert report(ming, "message", room.pk, query="?message=x").status_code == 404
    assert not Report.objects.exists()


def test_a_reported_person_is_muted_or_the_report_dismissed(desk, room, ming, stranger):
    say(stranger, room, "buy my watches")
    for _ in range(2):
        report(ming, "person", room.pk, room.members.get(user=stranger).pk)
    assert "buy my watches" in decide(desk, "mute").text
    assert minutes_left(room) == {"stranger": 24 * 60}
    act(desk, "report", "dismiss", Report.objects.all())
    assert sorted(Report.objects.values_list("status", flat=True)) == ["dismissed", "upheld"]


def test_a_persona_that_is_taken_down_stays_down(desk, ming, stranger, settings, tmp_path):
    settings.MEDIA_ROOT, picture = tmp_path, BytesIO()
    Image.new("P", (900, 900)).save(picture, "PNG")
    ada = character(
        ming, "Ada", visibility="public", avatar=ContentFile(picture.getvalue(), "a.png")
    )
    chats = [start_session(stranger, ada), start_session(ming, troupe(ming, ada))]
    say(stranger, chats[0].session, "hello")
    for _ in range(2):
        report(stranger, "persona", ada.pk)
    page = decide(desk, "take_down").text
    assert "You are Ada." in page
    assert "data:image/webp" in page
    assert not Report.objects.filter(status="open")
    for chat in chats:
        stage = Stage.load(chat.session.pk)
        assert (stage.cast, stage.turns) == ([], [])
    ada.refresh_from_db()
    ada.visibility = "public"
    with pytest.raises(IntegrityError), transaction.atomic():
        ada.save()


def test_opening_a_chat_is_recorded(desk, room, ming):
    message = say(ming, room, "only for the room")
    other = start_session(ming, character(ming, "Cy")).session
    say(ming, other, "another chat")
    page = desk.get(list_of("moderatedmessage"), {"session": room.pk}).text
    assert "only for the room" in page
    assert "another chat" not in page
    assert audited() == [("warden", "read")]
    assert str(room.pk) in AuditRecord.objects.get().chat

    one = reverse("admin:moderation_moderatedmessage_change", args=[message.pk])
    assert desk.get(one, {"session": room.pk}).status_code == 403
    assert desk.get(list_of("moderatedmessage")).url == list_of("moderatedseat")
    assert desk.get(list_of("moderatedmessage"), {"session": "x"}).status_code == 404
    act(desk, "moderatedmessage", "remove", [message], query=f"?session={room.pk}")
    assert not room.entries.messages()


def test_not_even_an_owner_rewrites_the_audit_log(site_owner, warden, ming):
    measures.set_suspended(warden, ming.pk, True)
    for view in ("change", "delete"):
        url = reverse(f"admin:moderation_auditrecord_{view}", args=[AuditRecord.objects.get().pk])
        assert browser_of(site_owner).post(url, {"post": "yes"}).status_code == 403


def test_lists_cost_the_same_for_more_rows(desk, warden, ming, stranger):
    def add_rows():
        session = start_session(ming, troupe(ming, "Ada")).session
        admit(ming, session.pk, stranger)
        message = say(stranger, session, "hello")
        reporting.file_report(ming, reporting.about_message(visit(ming, session.pk), message.pk))
        measures.impose(warden, Mute(person=stranger, session=session), timedelta(days=1))
        Mute.objects.create(
            persona=session.seats.get().persona, until=timezone.now() + timedelta(days=1)
        )

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {desk.get(list_of(name)).status_code for name in LISTS} == {200}
        return len(captured)

    add_rows()
    queries()
    few = queries()
    add_rows()
    add_rows()
    assert queries() == few
