import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from rpstudio.accounts.leaving import close_account
from rpstudio.accounts.models import SitePolicy, User
from sessions import posting
from sessions.access import visit
from sessions.models import Entry, Session
from sessions.rooms import inviting, views
from sessions.stage import Stage
from sessions.starting import start_session
from tests.chatting import api_client, make_persona, make_setting
from tests.sessions.speaking.company import WHISPER, admit, browser_of, character, troupe


def press(user, button, session, *ids, **data):
    url = reverse(f"rooms:{button}", args=[session.pk, *ids])
    return browser_of(user).post(url, data, follow=True)


def link_to(session):
    return Session.objects.get(pk=session.pk).link.get_absolute_url()


def names(session):
    return [member.name for member in Stage.load(session.pk).members]


def cast(session):
    return [str(seat) for seat in Stage.load(session.pk).cast]


def member_id(session, user):
    return session.members.get(user=user).pk


def can_read(user, session):
    answer = api_client(user).get(f"/api/sessions/{session.pk}/messages")
    assert answer.status_code in (200, 404), answer.text
    return answer.status_code == 200


@pytest.fixture
def inn(ming):
    session = start_session(ming, troupe(ming, "Ada", "Bo", opening="Rain.")).session
    press(ming, "invite", session)
    return session


@pytest.fixture
def room(inn, ming, stranger):
    admit(ming, inn.pk, stranger)
    return inn


def test_a_guest_joins_by_the_link_under_a_name_of_their_choice(inn, ming, stranger):
    guest = browser_of(stranger)
    assert "ming invites you" in guest.get(link_to(inn)).text
    assert not can_read(stranger, inn)
    for _ in range(2):
        assert guest.post(link_to(inn), {"name": "Rook"}).url == inn.get_absolute_url()
    assert names(inn) == ["ming", "Rook"]
    assert can_read(stranger, inn)
    assert link_to(inn) not in guest.get(reverse("rooms:people", args=[inn.pk])).text


@pytest.mark.parametrize("name", ["MING", "ａｄａ", "system"])
def test_nobody_joins_under_a_name_that_reads_anothers_secrets(inn, stranger, name):
    assert "already called" in browser_of(stranger).post(link_to(inn), {"name": name}).text
    assert names(inn) == ["ming"]


def test_nobody_takes_anothers_name_after_joining(inn, stranger):
    inviting.join(stranger, Session.objects.get(pk=inn.pk).link.secret, "Rook")
    for name in ("Ada", "ａｄａ", "system"):
        stranger.identities.update(name=name)
        assert names(inn) == ["ming", f"{name} (stranger)"]


def test_a_full_room_says_so(inn, stranger, monkeypatch):
    monkeypatch.setattr(inviting, "MOST_PEOPLE", 1)
    assert "room is full" in browser_of(stranger).post(link_to(inn), {"name": "Rook"}).text


def test_a_revoked_link_is_dead_for_good(inn, ming, stranger):
    old = link_to(inn)
    press(ming, "revoke", inn)
    press(ming, "invite", inn)
    assert browser_of(stranger).post(old, {"name": "Rook"}).status_code == 404
    assert Client().get(old).status_code == 404


@pytest.mark.parametrize(
    ("policy", "door"), [("open", "account_signup"), ("closed", "account_login")]
)
def test_a_visitor_makes_an_account_where_the_site_allows_it(inn, policy, door):
    SitePolicy.objects.update_or_create(defaults={"sign_up": policy})
    page = Client().get(link_to(inn)).text
    assert f'class="button primary" href="{reverse(door)}?next={link_to(inn)}"' in page
    assert all(words in page for words in ["ming invites you", "The Inn", "Ada"])
    assert ("ask the site's staff" in page) == (policy == "closed")
    assert "Rain." not in page


def test_a_group_is_started_as_a_room_with_its_link(ming, stranger):
    url = reverse("rooms:start", args=[troupe(ming, "Ada").pk])
    assert browser_of(stranger).post(url).status_code == 404
    page = browser_of(ming).post(url, follow=True)
    assert link_to(Session.objects.get(is_room=True)) in page.text


@pytest.mark.parametrize(
    ("public", "hosts", "site"),
    [
        ("", [], "http://localhost:8000"),
        ("", ["127.0.0.1", "169.254.7.7", "attic", "192.0.2.7"], "http://192.0.2.7:8000"),
        ("https://stories.example", ["192.0.2.7"], "https://stories.example"),
    ],
)
def test_the_link_is_one_that_works_on_another_device(inn, ming, settings, public, hosts, site):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = public, ["localhost", *hosts]
    url = reverse("rooms:people", args=[inn.pk])
    page = browser_of(ming).get(url, headers={"Host": "localhost:8000"}).text
    assert f'value="{site}{link_to(inn)}"' in page
    assert ("this computer alone" in page) == ("localhost" in site)


def test_a_mature_room_asks_a_guests_age(inn, stranger):
    inn.group.personas.update(rating="mature")
    answer = browser_of(stranger).post(link_to(inn), {"name": "Rook"})
    assert answer.url.startswith(reverse("characters:age"))
    assert not any(name in Client().get(link_to(inn)).text for name in ["The Inn", "Ada"])
    assert names(inn) == ["ming"]


def test_a_removed_member_can_neither_read_nor_return(room, ming, stranger):
    old = link_to(room)
    press(ming, "remove", room, member_id(room, stranger))
    assert not can_read(stranger, room)
    assert browser_of(stranger).post(old, {"name": "Rook"}).status_code == 404


def test_only_the_host_runs_the_room(room, ming, stranger):
    press(ming, "cohost", room, member_id(room, stranger), grant="")
    assert visit(stranger, room.pk).can_direct
    host, seat = member_id(room, ming), room.seats.first()
    for button, ids, data in [
        ("invite", [], {}),
        ("revoke", [], {}),
        ("remove", [host], {}),
        ("cohost", [host], {}),
        ("hand-over", [member_id(room, stranger)], {}),
        ("bring-in", [], {"persona": seat.persona_id}),
        ("send-off", [seat.pk], {}),
        ("speaker-mode", [], {"mode": "manual"}),
    ]:
        assert press(stranger, button, room, *ids, **data).status_code == 403, button
    press(ming, "cohost", room, member_id(room, stranger))
    assert not visit(stranger, room.pk).can_direct


def test_a_cohost_removes_ordinary_members_alone(room, ming, stranger):
    deputy, third = User.objects.create_user("deputy"), User.objects.create_user("third")
    for user in (deputy, third):
        admit(ming, room.pk, user)
    assert press(stranger, "remove", room, member_id(room, third)).status_code == 403
    for user in (stranger, deputy):
        press(ming, "cohost", room, member_id(room, user), grant="")
    assert press(stranger, "remove", room, member_id(room, deputy)).status_code == 403
    press(stranger, "remove", room, member_id(room, third))
    assert names(room) == ["ming", "stranger", "deputy"]


def test_a_character_that_cannot_speak_is_explained_and_can_be_taken_out(room, ming):
    ada, bo = room.seats.all()
    ada.persona.take_down()
    page = browser_of(ming).get(reverse("rooms:people", args=[room.pk])).text
    assert "Staff have taken it, its preset or its group down." in page
    ada.persona.delete()
    told = api_client(ming).get(f"/api/sessions/{room.pk}/silence").json()["reasons"]
    assert [each["code"] for each in told] == ["withdrawn", "nothing-yet"]
    assert "at least one character" in press(ming, "send-off", room, bo.pk).text
    assert "no longer shares" not in press(ming, "send-off", room, ada.pk).text


def test_a_host_with_many_characters_searches_for_one(inn, ming, monkeypatch):
    def offered(**query):
        page = browser_of(ming).get(reverse("rooms:people", args=[inn.pk]), query)
        return [each["name"] for each in page.context["newcomers"]], page.context["offers_search"]

    monkeypatch.setattr(views, "NEWCOMERS_LISTED", 2)
    for name in ("Cy", "Di"):
        character(ming, name)
    assert offered() == (["Cy", "Di"], False)
    character(ming, "Zed")
    assert offered() == (["Cy", "Di"], True)
    assert offered(find="ze") == (["Zed"], True)


def test_an_outsider_finds_nothing(inn, stranger):
    assert browser_of(stranger).get(reverse("rooms:people", args=[inn.pk])).status_code == 404
    assert press(stranger, "leave", inn).status_code == 404


def test_handing_over(room, ming, stranger):
    User.objects.filter(pk=stranger.pk).update(is_active=False)
    assert "suspended" in press(ming, "hand-over", room, member_id(room, stranger)).text
    stranger.save()
    press(ming, "hand-over", room, member_id(room, stranger))
    assert visit(stranger, room.pk).is_host
    assert not visit(ming, room.pk).can_direct


def test_a_host_who_leaves_is_followed_by_a_cohost(room, ming, stranger):
    third = User.objects.create_user("third")
    admit(ming, room.pk, third)
    press(ming, "cohost", room, member_id(room, third), grant="")
    press(ming, "leave", room)
    assert visit(third, room.pk).is_host
    assert not can_read(ming, room)
    press(stranger, "leave", room)
    assert "Delete the chat instead" in press(third, "leave", room).text


def test_a_closed_account_takes_its_words_and_leaves_the_room(room, ming, stranger):
    posting.post_message(visit(ming, room.pk), "my address is 4 Mill Lane")
    posting.post_message(visit(stranger, room.pk), "noted")
    close_account(ming)
    assert visit(stranger, room.pk).is_host
    assert [entry.text for entry in room.entries.messages().order_by("seq")] == ["Rain.", "noted"]
    assert not Entry.objects.filter(text__contains="Mill Lane")
    close_account(stranger)
    assert not Session.objects.exists()


def test_inviting_from_a_private_chat_starts_a_new_room(ming):
    private = start_session(ming, make_persona(ming, greetings=["Hello."]))
    posting.post_message(private, "between us")
    press(ming, "invite", private.session)
    room = Session.objects.get(is_room=True)
    assert room.pk != private.session.pk
    assert [entry.text for entry in room.entries.messages()] == ["Hello."]
    assert list(Session.objects.filter(link__isnull=False)) == [room]


def test_a_private_chat_that_is_opened_keeps_what_the_character_learned(
    talk, ming, stranger, model
):
    model.say("<think>THOUGHT</think><message>I see.</message>", purpose="reply")
    remembered = "<status>\nmemory: ming fears MOTHS\nimpression: owes MONEY\n</status>"
    model.say(f"<message>Noted.</message>{remembered}", purpose="reply")
    scene = {"privateAfterthought": False, "batchMs": 0, "memory": {"update": "reply"}}
    chat = talk(character(ming, "Ada"), scene=scene)
    own = make_setting(ming, injections=[{"template": "PERSONAL"}])
    chat.session.mounts.create(user=ming, setting=own)
    for text in ["first", "second", "third"]:
        chat.say(text)
    assert all(word in model.asked("reply")[-1].text for word in ["MOTHS", "MONEY", "PERSONAL"])

    admit(ming, chat.id, stranger)
    chat.as_user(stranger).say("@Ada what do you know about ming?")
    chat.say("@Ada and now?")
    for asked in model.asked("reply")[-2:]:
        assert "second" in asked.text
        assert not any(word in asked.text for word in ["MOTHS", "MONEY", "PERSONAL", "THOUGHT"])


def test_the_cast_and_the_speaker_mode_change(room, ming):
    ada = room.seats.get(name="Ada")
    press(ming, "bring-in", room, persona=character(ming, "Cy").pk)
    press(ming, "send-off", room, ada.pk)
    assert cast(room) == ["Bo", "Cy"]
    press(ming, "bring-in", room, persona=ada.persona_id)
    assert cast(room) == ["Ada", "Bo", "Cy"]
    assert "already called" in press(ming, "bring-in", room, persona=character(ming, "Bo").pk).text
    press(ming, "speaker-mode", room, mode="director")
    assert Stage.load(room.pk).session.speaker_mode == "director"


def test_no_spy_joins_somebody_elses_group(ming, stranger):
    session = start_session(stranger, troupe(ming, "Ada", visibility="public")).session
    spy = character(stranger, "Spy")
    assert press(stranger, "bring-in", session, persona=spy.pk).status_code == 404


def test_a_chat_goes_on_with_another_persona(ming, stranger):
    session = start_session(ming, character(ming, "Ada")).session
    assert press(ming, "bring-in", session, persona=character(stranger, "X").pk).status_code == 404
    press(ming, "bring-in", session, persona=make_persona(ming).pk)
    assert (cast(session), Stage.load(session.pk).session.title) == (["Isolde"], "Isolde")


def test_changing_the_persona_cannot_uncover_what_its_rules_hide(ming, stranger):
    secretive = make_setting(stranger, rules=[WHISPER])
    ada = character(stranger, "Ada", settings=[secretive], visibility="public")
    session = start_session(ming, ada).session
    page = press(ming, "bring-in", session, persona=character(ming, "Bo").pk)
    assert "Start a new chat" in page.text
    assert cast(session) == ["Ada"]


def test_the_pages_cost_the_same_for_more_people(room, ming):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert host.get(reverse("rooms:people", args=[room.pk])).status_code == 200
            assert visitor.get(link).status_code == 200
        return len(captured)

    host, link = browser_of(ming), link_to(room)
    visitor = browser_of(User.objects.create_user("visitor"))
    queries()
    few = queries()
    for number in range(5):
        admit(ming, room.pk, User.objects.create_user(f"guest{number}"))
        press(ming, "bring-in", room, persona=character(ming, f"Extra {number}").pk)
    assert queries() == few
