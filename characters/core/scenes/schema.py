from characters.core.scenes.answering import Answering, Atmosphere, Following, Repeating
from characters.core.scenes.character import Capabilities, Delivery, Memory
from characters.core.scenes.context import Context, Recall, ToolCalls
from characters.core.scenes.options import PresetKind, describe
from characters.core.scenes.proactive import Afterthoughts, SpeakingUp
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _


# Pydantic lists the last base's fields first, and forms follow that order.
class Scene(
    Afterthoughts, SpeakingUp, Repeating, Atmosphere, Following, Answering, Delivery, Capabilities
):
    memory: Memory = Memory()
    context: Context = Context()
    recall: Recall = Recall()
    toolcall: ToolCalls = ToolCalls()

    def is_on(self, plugin: str) -> bool:
        """Whether a built-in capability, or an operator's plugin of that name, may run."""
        built_in = {
            "status": self.status,
            "rhythm": self.rhythm,
            "mute": self.mute,
            "actions": self.actions,
            "memory": self.memory.enabled,
            "recall": self.recall.enabled,
            "later": self.later,
        }
        return (self.plugins | built_in).get(plugin, True)

    def require_kind(self, kind: PresetKind) -> None:
        if self.engine in ("auto", kind):
            return
        wording = (
            _("Its behaviour is set to “Like a person”, but this is a plain preset.")
            if kind == "plain"
            else _("Its behaviour is set to “Like a story”, but this is a character preset.")
        )
        raise Refused(Problem("preset.kind-mismatch", wording, path="engine"))


#: Every option by its path, in the order that forms show them.
OPTIONS = {option.path: option for option in describe(Scene)}
