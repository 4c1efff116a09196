from rpstudio.accounts.models.holdings import Holding
from rpstudio.accounts.models.people import Identity, User
from rpstudio.accounts.models.policy import Invitation, SitePolicy
from rpstudio.accounts.models.tokens import ApiToken, digest

__all__ = ["ApiToken", "Holding", "Identity", "Invitation", "SitePolicy", "User", "digest"]
