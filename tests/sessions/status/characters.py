"""A character with variables, and ways to see what became of them."""

import json

from sessions.access import visit
from sessions.starting import start_session
from sessions.status.showing import status_for
from tests.chatting import Chat, make_persona

#: Bubbles at once, and nothing said or asked that a test did not script.
BRISK = {"typingMaxMs": 0, "typingMinMs": 0, "privateAfterthought": False}
BRISK |= {"groupTrigger": "all", "batchMs": 0, "batchMaxMs": 0}
FORGETFUL = {"memory": {"enabled": False}}


def make_wren(owner, *variables, header="", body="You mend clocks.", **fields):
    """Each variable is the inside of a YAML mapping."""
    status = ", ".join(f"{{{variable}}}" for variable in variables)
    source = f"---\nstatus: [{status}]\n{header}\n---\n{body}"
    scene = BRISK | fields.pop("scene", {})
    fields = {"name": "Wren", "visibility": "public", "scene": scene} | fields
    return make_persona(owner, source, **fields)


def open_room(site, persona, host, *guests):
    session = start_session(host, persona, None, is_room=True).session
    for guest in guests:
        session.members.create(user=guest)
    return Chat(site, host, session.pk)


def saying(*lines, text="Mm.", who=""):
    attribute = f' who="{who}"' if who else ""
    return f"<message>{text}</message><status{attribute}>{chr(10).join(lines)}</status>"


def noting(**values):
    return json.dumps(values)


def status(chat):
    [values] = status_for(visit(chat.user, chat.id)).values()
    return values


def prompt(model):
    return model.asked("reply")[-1].text
