"""SillyTavern's chat-completion presets, as a person's own sampling and prompts."""

from typing import Any

from chatsettings.core.language.places import Place
from chatsettings.core.schema import Number
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core.contents import Profile
from rpstudio.transfer.core.foreign import Foreign, Json, Keyword, Several, Text
from rpstudio.transfer.core.lorebooks import note_role
from rpstudio.transfer.core.macros.translation import Macros
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.settings import setting_of_scripts

#: Each dial's range, and the value at which it does nothing and need not be sent.
DIALS = {
    "temperature": (0, 2, None),
    "top_p": (0, 1, 1),
    "top_k": (0, 10**6, 0),
    "min_p": (0, 1, 0),
    "frequency_penalty": (-2, 2, 0),
    "presence_penalty": (-2, 2, 0),
    "repetition_penalty": (0.1, 2, 1),
    "max_tokens": (1, 10**7, None),
}
EFFORTS = {"min": "low", "low": "low", "medium": "medium", "high": "high", "max": "high"}
#: The id under which SillyTavern keeps the order that it uses for every character.
EVERY_CHARACTER = "100001"
HISTORY = "chatHistory"
IN_THE_CHAT = 1


class Prompt(Foreign):
    identifier: str = ""
    name: str = ""
    role: Keyword = "system"
    content: Text = ""
    injection_position: int = 0


class Step(Foreign):
    identifier: str = ""
    enabled: bool = True


class Order(Foreign):
    character_id: str = ""
    order: Several[Step] = []


class CompletionPreset(Foreign):
    synonyms = {"openai_max_tokens": "max_tokens"}

    temperature: Number | None = None
    top_p: Number | None = None
    top_k: int | None = None
    min_p: Number | None = None
    frequency_penalty: Number | None = None
    presence_penalty: Number | None = None
    repetition_penalty: Number | None = None
    max_tokens: int | None = None
    reasoning_effort: Keyword = ""
    prompts: Several[Any] = []
    prompt_order: Several[Order] = []
    #: From before there was a list of prompts.
    main_prompt: Text = ""
    jailbreak_prompt: Text = ""
    extensions: Json = {}


def is_completion_preset(data: Json) -> bool:
    return bool(data.keys() & {"prompt_order", "chat_completion_source", "openai_max_tokens"})


def read_completion_preset(reading: Reading, data: Json) -> Profile:
    """Nothing of the original is kept, since it can hold a proxy's password."""
    preset, notes = CompletionPreset.read(data, notes=reading.notes), reading.notes
    values: Json = {"name": reading.name, **_prompts(preset, notes)}
    for name, (low, high, idle) in DIALS.items():
        if (value := getattr(preset, name)) not in (None, idle):
            values[name] = min(max(value, low), high)
            if values[name] != value:
                notes.approximated("dial", _("These were brought into range: %(names)s."), name)
    values["reasoning_effort"] = EFFORTS.get(preset.reasoning_effort, "")
    if any(preset.unread()):
        wording = _("The connection, the model, the context size and helper prompts are left out.")
        notes.left_out("connection", wording)

    scripts = preset.extensions.get("regex_scripts")
    return Profile(values, setting_of_scripts(reading, scripts, "extensions.regex_scripts"))


def _prompts(preset: CompletionPreset, notes: Notes) -> dict[str, str]:
    listed = [Prompt.read(one, f"prompts[{i}]", notes) for i, one in enumerate(preset.prompts)]
    prompts = {prompt.identifier: prompt for prompt in listed}
    orders = sorted(preset.prompt_order, key=lambda order: order.character_id == EVERY_CHARACTER)
    used = [step.identifier for step in orders[-1].order if step.enabled] if orders else [*prompts]
    opening, closing = ([], []) if listed else ([preset.main_prompt], [preset.jailbreak_prompt])
    before_history = True
    for identifier in dict.fromkeys(used):
        before_history &= identifier != HISTORY
        if not (prompt := prompts.pop(identifier, None)) or not prompt.content.strip():
            continue
        note_role(prompt.role, prompt.name, notes)
        if in_chat := prompt.injection_position == IN_THE_CHAT:
            wording = _("Prompts from inside the chat are sent after it: %(names)s.")
            notes.approximated("prompt-position", wording, prompt.name)
        (opening if before_history and not in_chat else closing).append(prompt.content)
    for prompt in (prompt for prompt in prompts.values() if prompt.content.strip()):
        notes.left_out(
            "prompt",
            _("These prompts were switched off, or not in the prompt order: %(names)s."),
            prompt.name,
        )

    macros = Macros(notes, has_state=False)
    return {
        name: macros.template("\n\n".join(texts), Place.PERSONA_PROMPT).strip()
        for name, texts in (("opening_prompt", opening), ("closing_prompt", closing))
    }
