import pytest
from django.core.exceptions import ValidationError

from chatsettings.models import ChatSetting
from chatsettings.rulebooks import rulebook_for
from tests.chatsettings.playing import Chat, field, rule, setting


def mount(row):
    return row.pk, row.revision


def saved(owner, *entries, **more):
    return ChatSetting.objects.create(owner=owner, document=setting(*entries, **more))


def test_a_revision_is_compiled_once(ming, django_assert_num_queries):
    one, other = saved(ming, rule("a", "b")), saved(ming, rule("b", "c"))
    with django_assert_num_queries(1):
        first = rulebook_for([mount(one), mount(other)])
        assert rulebook_for([mount(one), mount(other), mount(one)]) is first
        assert Chat(rulebook=first).shown("a") == "c"
        assert Chat(rulebook=rulebook_for([mount(other), mount(one)])).shown("a") == "b"


def test_a_save_is_never_served_stale(ming):
    row = saved(ming, rule("a", "old"))
    rulebook_for([mount(row)])
    row.document = setting(rule("a", "new"))
    row.save()
    assert Chat(rulebook=rulebook_for([mount(row)])).shown("a") == "new"


def test_a_guest_never_gets_the_rulebook_of_an_owner(ming):
    host = saved(ming, field("secret", "heir", visibility="hidden"))
    spy = saved(ming, rule("a", "{{secret}}"))
    mounts = [mount(host), mount(spy)]
    assert Chat(rulebook=rulebook_for(mounts)).shown("a") == "heir"
    assert Chat(rulebook=rulebook_for(mounts, frozenset({spy.pk}))).shown("a") == "a"


def test_a_stored_setting_comes_back_as_it_was_written(ming):
    document = setting(field("n", "7", type="number", colour="red"), mine={"a": [None, 1.5]})
    assert ChatSetting.objects.get(pk=saved(ming, **document).pk).document == document


def test_renaming_reaches_the_document(ming):
    row = ChatSetting.objects.get(pk=saved(ming).pk)
    row.name = "Quay"
    row.save(update_fields=["name"])
    assert ChatSetting.objects.get(pk=row.pk).document["name"] == "Quay"


def test_a_broken_setting_does_not_validate(ming):
    with pytest.raises(ValidationError, match=r"Oak: .*regexEntries\[0\].search"):
        ChatSetting(owner=ming, document=setting(rule("[oak", "", title="Oak"))).full_clean()
