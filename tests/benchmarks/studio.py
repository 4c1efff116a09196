"""Times the persona editor and its live checks: `python -m tests.benchmarks.studio`."""

import os

import django

from tests.benchmarks.chat_settings import report

PARAGRAPH = "You repair clocks. {{if User}}{{User}} is at the counter.{{end}} " + "Tick. " * 30


def main():
    from django.core.management import call_command
    from django.test.utils import setup_test_environment
    from django.urls import reverse

    from characters.starters import FOLDER
    from rpstudio.accounts.models import User
    from tests.chatting import make_persona
    from tests.studio.editing import signed_in, url_of

    setup_test_environment()
    call_command("migrate", verbosity=0)
    user = User.objects.create_user("ming", is_staff=True)
    source = max((file.read_text("utf-8") for file in FOLDER.glob("*/preset.md")), key=len)
    client, persona = signed_in(user), make_persona(user, source)

    def checking(syntax, text):
        question = {"syntax": syntax, "text": text}
        return lambda: client.post(reverse("studio:check"), question, "application/json").json()

    for text in (PARAGRAPH * 16, PARAGRAPH * 160):
        report(f"check a prompt of {len(text):,} characters", checking("prompt", text))
    report("check the longest starter's Markdown", checking("preset", source))
    report("open the persona editor", lambda: client.get(url_of(persona)), 10)
    day = reverse("simulator:persona", args=[persona.pk])
    report("simulate a lively day", lambda: client.get(day, {"room": "lively"}), 10)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main()
