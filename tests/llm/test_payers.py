"""Whose quota a chat's turns draw on."""

from datetime import timedelta

import time_machine
from django.utils import timezone

from rpstudio.llm.models import Call
from sessions.speaking.tasks import check_due_seats
from tests.llm.calling import set_policy
from tests.sessions.speaking.company import admit, character, troupe
from tests.waiting import wait_until


def replies():
    return list(Call.objects.filter(purpose="reply").values_list("payer__username", "proactive"))


def test_in_a_room_the_person_who_is_answered_pays(talk, ming, stranger):
    chat = talk(troupe(ming, "Ada", speaker_mode="free"))
    admit(ming, chat.id, stranger)
    chat.as_user(stranger).say("@Ada are you there?")
    assert replies() == [("stranger", False)]


def test_the_host_pays_for_a_greeting(talk, ming, stranger):
    now = timezone.now()
    ada = character(ming, "Ada", f"rhythm: {{greet: {{morning: '{now:%H:%M}'}}}}")
    with time_machine.travel(now - timedelta(minutes=5)):
        admit(ming, talk(troupe(ming, ada)).id, stranger)
    check_due_seats()
    wait_until(replies, "the greeting", timeout=60)
    assert replies() == [("ming", True)]


def test_a_spent_quota_is_explained_in_the_chat_and_asks_no_model(talk, model):
    set_policy(person_tokens=10)
    chat = talk()
    chat.say("Hello")
    assert "allowance for today" in chat.info["error"]
    assert (chat.texts, model.requests) == (["Hello"], [])
