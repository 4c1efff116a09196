from rpstudio.llm.models.habits import Habit
from rpstudio.llm.models.meter import Call, Tally
from rpstudio.llm.models.policy import Policy
from rpstudio.llm.models.profiles import SamplingProfile
from rpstudio.llm.models.providers import (
    ChatModel,
    Member,
    ModelGroup,
    Offer,
    PersonalModel,
    Provider,
)

__all__ = [
    "Call",
    "ChatModel",
    "Habit",
    "Member",
    "ModelGroup",
    "Offer",
    "PersonalModel",
    "Policy",
    "Provider",
    "SamplingProfile",
    "Tally",
]
