"""Why a model call failed, and how to say so to the person who was waiting."""

from enum import StrEnum, auto

from rpstudio.llm.core.calls import Completion
from rpstudio.problems import Translate
from rpstudio.problems import gettext_noop as _


class Cause(StrEnum):
    UNREACHABLE = auto()
    ADDRESS_REFUSED = auto()
    WRONG_ADDRESS = auto()
    KEY_REJECTED = auto()
    KEY_UNREADABLE = auto()
    NO_CREDIT = auto()
    UNKNOWN_MODEL = auto()
    RATE_LIMITED = auto()
    PROVIDER_DOWN = auto()
    BUSY = auto()
    TIMEOUT = auto()
    INTERRUPTED = auto()
    GARBLED = auto()
    BAD_REQUEST = auto()
    CONTEXT_OVERFLOW = auto()
    FILTERED = auto()
    THOUGHT_TOO_LONG = auto()
    #: Never raised by the client: only the caller knows whether silence is an answer.
    EMPTY = auto()
    NOT_JSON = auto()
    QUOTA = auto()
    SITE_QUOTA = auto()
    MODEL_LOADING = auto()
    LOCAL_NOT_INSTALLED = auto()
    LOCAL_FAILED = auto()


class ModelError(Exception):
    def __init__(self, cause: Cause, detail: str = "", *, retry_after: float | None = None) -> None:
        # The detail can quote a prompt, so it stays out of the text that tracebacks log.
        super().__init__(cause)
        self.cause = cause
        #: The provider's own words, shortened, with any key taken out.
        self.detail = detail
        self.retry_after = retry_after
        #: What had arrived before the failure, if anything.
        self.partial: Completion | None = None


_EXPLANATIONS = {
    Cause.UNREACHABLE: _(
        "The model's server could not be reached. Try again; if it keeps happening, check that "
        "the server is running and that its address is right."
    ),
    Cause.ADDRESS_REFUSED: _(
        "That address is on a private network, which this site does not call. Use a public "
        "address, or ask the site's staff to allow this one."
    ),
    Cause.WRONG_ADDRESS: _(
        "Something answered at the model's address, but it is not a model server. Check the "
        "address; most end in /v1."
    ),
    Cause.KEY_REJECTED: _(
        "The provider did not accept the API key. Whoever set up this model needs to enter a "
        "working one."
    ),
    Cause.KEY_UNREADABLE: _(
        "The saved API key cannot be read, because the site's secret key has changed. Whoever "
        "set up this model needs to enter it again."
    ),
    Cause.NO_CREDIT: _("The provider's account is out of credit. Top it up or pick another model."),
    Cause.UNKNOWN_MODEL: _(
        "The provider has no model by that name. Pick another model, or correct the name."
    ),
    Cause.RATE_LIMITED: _("The provider is getting too many requests. Wait a little, then retry."),
    Cause.PROVIDER_DOWN: _("The provider is having trouble. Try again or pick another model."),
    Cause.BUSY: _("Too many people are waiting for this model. Try again or pick another model."),
    Cause.TIMEOUT: _("The model took too long to answer. Try again or pick another model."),
    Cause.INTERRUPTED: _("The connection to the model broke before it had finished. Try again."),
    Cause.GARBLED: _("The provider's answer could not be read. Try again."),
    Cause.BAD_REQUEST: _(
        "The provider refused the request. Try another model or another reply profile."
    ),
    Cause.CONTEXT_OVERFLOW: _(
        "This is more text than the model can read at once. Shorten your message, or pick a "
        "model with a larger context window."
    ),
    Cause.FILTERED: _(
        "The provider's content filter blocked this. Reword your message or pick another model."
    ),
    Cause.THOUGHT_TOO_LONG: _(
        "The model used up its reply length before it said anything. Raise the reply length or "
        "lower the reasoning effort."
    ),
    Cause.EMPTY: _("The model sent an empty reply. Try again."),
    Cause.NOT_JSON: _(
        "The model did not answer in the form that was asked for. Try again or pick a stronger "
        "model."
    ),
    Cause.QUOTA: _(
        "What is left of your allowance for today does not cover this reply. It renews at "
        "midnight UTC; your usage page has the details."
    ),
    Cause.SITE_QUOTA: _(
        "The site has used its allowance for today. It renews at midnight UTC, or the site's "
        "staff can raise it."
    ),
    Cause.MODEL_LOADING: _("The model is still loading. Try again in a moment."),
    Cause.LOCAL_NOT_INSTALLED: _(
        "No model is set up yet. The site's owner can connect a provider, or add the built-in "
        "model by installing RP Studio with its “local” extra."
    ),
    Cause.LOCAL_FAILED: _(
        "The built-in model could not start. Check the internet connection and free memory, then "
        "try again, or connect a provider."
    ),
}


def explain(cause: Cause | str, translate: Translate = str) -> str:
    """What happened and what to do about it. A cause stored as text will do."""
    return translate(_EXPLANATIONS[Cause(cause)])
