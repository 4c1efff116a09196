import pytest
from django.db import IntegrityError
from django.urls import reverse
from django.utils import timezone

from characters.models import ChatGroup, Persona
from rpstudio.accounts.models import SitePolicy
from rpstudio.studio import revisions
from tests.chatting import make_group, make_persona
from tests.studio.editing import Editor, signed_in, url_of

PUBLIC = {"visibility": "public", "allow_reuse": True}


def set_policy(**policy):
    SitePolicy.objects.update_or_create(policy, pk=1)


def is_listed(row, user):
    listed, reusable = (
        rows(user).filter(pk=row.pk).exists()
        for rows in (type(row).objects.listed_for, type(row).objects.reusable_by)
    )
    assert listed == reusable
    return listed


@pytest.mark.parametrize("allowed", [False, True])
@pytest.mark.parametrize("adult", [False, True])
def test_mature_ones_are_listed_for_adults_where_the_site_allows(ming, stranger, allowed, adult):
    set_policy(allow_mature=allowed)
    stranger.age_confirmed_at = timezone.now() if adult else None
    persona = make_persona(ming, rating="mature", **PUBLIC)
    for row in (persona, make_group(ming, persona, **PUBLIC)):
        assert is_listed(row, stranger) == (allowed and adult)
        assert type(row).objects.open_to(stranger).exists() == adult
        assert is_listed(row, ming)


def test_the_staffs_rating_counts_over_the_creators(ming, stranger, site_owner):
    persona = make_persona(ming, **PUBLIC)
    Editor(site_owner, persona, "admin").save(rated="mature")
    editor = Editor(ming, persona).save("_publish", rating="general", tagline="Harmless")
    assert not is_listed(persona, stranger)
    assert "Staff rated it: Mature" in editor.page
    assert revisions.duplicate(Persona.objects.get(), ming).is_mature


def test_a_link_to_a_mature_persona_asks_for_age_first(ming, stranger):
    persona, client = make_persona(ming, rating="mature", **PUBLIC), signed_in(stranger)
    start = reverse("sessions:start-persona", args=[persona.pk])
    question = client.get(persona.get_absolute_url()).url
    assert client.post(start).status_code == 404
    assert client.post(question).url == "/"
    assert client.post(question, {"adult": "yes"}).url == persona.get_absolute_url()
    assert client.post(start).status_code == 302
    elsewhere = f"{reverse('characters:age')}?next=https://example.com/"
    assert client.post(elsewhere, {"adult": "yes"}).url == "/"


def test_review_comes_before_listing_and_again_after_each_published_change(
    ming, stranger, site_owner
):
    set_policy(require_review=True)
    persona = make_persona(ming, **PUBLIC)
    assert not is_listed(persona, stranger)
    assert "once staff have reviewed it" in Editor(ming, persona).page
    assert is_listed(make_persona(None, **PUBLIC), stranger)

    for change in ((persona, {"tagline": "New"}), (persona.preset, {"source": "New."})):
        Editor(site_owner, persona, "admin").save(verdict="approved")
        revisions.save(*change)
        assert is_listed(persona, stranger)
        revisions.save(change[0], {}, publish=True)
        assert not is_listed(persona, stranger)


def test_a_suspended_creators_work_is_not_listed(ming, stranger):
    persona = make_persona(ming, **PUBLIC)
    for is_active in (False, True):
        ming.is_active = is_active
        ming.save()
        assert is_listed(persona, stranger) == is_active


def test_staff_do_not_read_private_work(ming, site_owner):
    persona = make_persona(ming, "A secret.")
    response = signed_in(site_owner).get(url_of(persona, site="admin"), follow=True)
    assert "A secret." not in response.text


def test_what_was_taken_down_stays_down_until_staff_reinstate_it(ming, stranger, site_owner):
    persona = make_persona(ming, **PUBLIC)
    Editor(site_owner, persona, "admin").save(verdict="down", reason="Breaks rule 2.")
    assert not Persona.objects.open_to(stranger).exists()

    copy = revisions.duplicate(Persona.objects.get(), ming)
    for row in (persona, copy):
        editor = Editor(ming, row)
        assert "Breaks rule 2." in editor.page
        assert not editor.press("_publish", visibility="unlisted")

    Editor(site_owner, persona, "admin").save(verdict="")
    Editor(ming, persona).save(visibility="public")
    assert is_listed(persona, stranger)


def test_the_database_keeps_it_down_too(ming):
    make_group(ming, **PUBLIC).take_down()
    with pytest.raises(IntegrityError):
        ChatGroup.objects.update(visibility="public")


def test_the_rules_can_be_read_without_signing_in(client, ming):
    set_policy(rules="Be <kind>.")
    assert "Be &lt;kind&gt;." in client.get(reverse("characters:rules")).text
    assert reverse("characters:rules") in signed_in(ming).get("/").text
