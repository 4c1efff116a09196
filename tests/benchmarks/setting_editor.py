"""Times the editor on 1,000 injections: `python -m tests.benchmarks.setting_editor`."""

import json
import os
from itertools import count

import django

from tests.benchmarks.chat_settings import large_setting, report


def main():
    from django.core.management import call_command
    from django.test import Client
    from django.test.utils import setup_test_environment
    from django.urls import reverse

    from chatsettings.models import ChatSetting
    from chatsettings.studio.forms import SettingForm
    from rpstudio.accounts.models import User

    setup_test_environment()
    call_command("migrate", verbosity=0)
    user, client, document = User.objects.create_user("ming"), Client(), large_setting()
    client.force_login(user)
    row = ChatSetting.objects.create(owner=user, document=document)
    editor, edits = reverse("studio:chatsettings_chatsetting_change", args=[row.pk]), count()

    def save():
        row.refresh_from_db()
        document["promptInjectionEntries"][500]["title"] = f"Edit {next(edits)}"
        typed = {"name": row.name, "document": json.dumps(document), "visibility": "private"}
        based_on = SettingForm(instance=row).initial["based_on"]
        assert client.post(editor, typed | {"based_on": based_on}, follow=True).redirect_chain

    def ask(name, **question):
        answer = client.post(reverse(name), question, "application/json")
        assert answer.json()["problems"] == []

    entry = document["promptInjectionEntries"][0]
    within = {"document": document | {"promptInjectionEntries": [entry]}, "key": "template"}
    options = {"place": "injection", "within": within | {"entries": "promptInjectionEntries"}}
    live = {"syntax": "template", "text": entry["template"], "options": options}
    report("open", lambda: client.get(editor), 10)
    report("save, and open again", save, 10)
    report("check the text that is being typed", lambda: ask("studio:check", **live))
    report("check it all", lambda: ask("studio:setting_check", source=json.dumps(document)), 10)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main()
