from datetime import datetime, timedelta
from threading import Thread
from uuid import UUID

import pytest
from django.db import connection
from django.forms import model_to_dict
from django.utils import timezone

from characters.models import Persona
from rpstudio.compiled import compiled
from tests.chatting import make_persona


def personas(owner: int, since: datetime):
    newer = Persona.objects.filter(owner=owner, created_at__gt=since).exclude(name="Left out")
    return newer.select_related("preset", "owner").order_by("name")


def columns(pk: UUID):
    return Persona.objects.filter(pk=pk).values_list("preset__name", "scene", "created_at", "pk")


@pytest.fixture
def yesterday():
    return timezone.now() - timedelta(days=1)


def test_it_gives_the_instances_that_the_orm_gives(ming, yesterday, django_assert_num_queries):
    for name in ("Bea", "Ada", "Left out"):
        make_persona(ming, name=name, scene={"batchMs": 5})

    def whole(persona):
        return [model_to_dict(row) | {"pk": row.pk} for row in (persona, persona.preset)]

    with django_assert_num_queries(1):
        found = compiled(personas)(ming.pk, yesterday)
        assert [(each.name, each.owner.username) for each in found] == [
            ("Ada", ming.username),
            ("Bea", ming.username),
        ]
    assert list(map(whole, found)) == list(map(whole, personas(ming.pk, yesterday)))


def test_it_gives_the_tuples_that_the_orm_gives(ming):
    persona = make_persona(ming, scene={"batchMs": 5})
    expected = [("Isolde", {"batchMs": 5}, persona.created_at, persona.pk)]
    assert compiled(columns)(persona.pk) == list(columns(persona.pk)) == expected
    assert compiled(columns)(str(persona.pk)) == expected


def test_each_call_reads_afresh_with_its_own_arguments(ming, stranger, yesterday):
    find = compiled(personas)
    assert find(ming.pk, yesterday) == []
    hers, theirs = make_persona(ming), make_persona(stranger)
    assert (find(ming.pk, yesterday), find(stranger.pk, yesterday)) == ([hers], [theirs])
    assert find(ming.pk, timezone.now() + timedelta(days=1)) == []


def test_no_argument_is_dropped():
    with pytest.raises(TypeError, match="by position"):
        compiled(lambda *names: Persona.objects.filter(name=names[0]))("Ada", "Bea")


def test_text_stays_text(ming):
    name = "100%s'; --"
    persona = make_persona(ming, name=name)
    make_persona(ming)
    assert compiled(lambda name: Persona.objects.filter(name=name))(name) == [persona]


@pytest.mark.django_db(transaction=True)
def test_each_thread_asks_on_its_own_connection(ming):
    persona, find, found = make_persona(ming), compiled(columns), []

    def ask():
        found.extend(find(persona.pk))
        connection.close()

    thread = Thread(target=ask)
    thread.start()
    thread.join()
    assert found == find(persona.pk) != []
