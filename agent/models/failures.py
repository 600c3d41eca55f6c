"""What a provider's error means, whichever client met it."""

import re
from collections.abc import Mapping

from agent.models.contract import ModelError, Overflow
from messages.network import asked_wait
from messages.secrets import redact
from messages.text import shorten, storable

_OVERFLOW = (
    r"(?i)context[_ ](length|window|size|limit)|(prompt|input) (is )?too long|(prompt|input) token count"
    r"|maximum (prompt|allowed input) length|range of input length|model token limit|prompt exceeds max"
    r"|reduce the length of the messages"
)
_NO_CREDIT = (
    r"(?i)insufficient[_ ](quota|credits|balance)|credit[_ ]balance|(spend|usage)_limit_(exceeded|reached)"
    r"|API usage limits"
)
_BAD_KEY = r"(?i)api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ]api[_ ]key"
_NO_MODEL = r"(?i)model_not_found|not a valid model|(invalid|unknown) model|model.{0,80}not exist"


class RequestFailure(ModelError):
    """One request failed. `said` is the provider's own text, and `wait` the seconds that it asked for."""

    def __init__(
        self, detail: str, notice: str, *, retry: bool = False, wait: float = 0, status: int = 0, said: str = ""
    ) -> None:
        super().__init__(detail, notice)
        self.retry, self.wait, self.status, self.said = retry, wait, status, said


def unreachable(error: BaseException) -> RequestFailure:
    notice = "I could not reach the model. The operator should check provider.base_url and that its server is up."
    return RequestFailure(redact(f"{type(error).__name__}: {error}"), notice, retry=True)


def garbled(detail: str, *, retry: bool = True) -> RequestFailure:
    notice = (
        "The model's answer was broken or cut off. Please try again. "
        "If it keeps happening, the operator should check provider.base_url and the log."
    )
    return RequestFailure(detail, notice, retry=retry)


def refusal(status: int, said: str, headers: Mapping[str, str] | None = None) -> ModelError:
    """The meaning of an error status and its body."""
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    said = shorten(" ".join(storable(redact(said)).split()), 2000)
    detail = f"HTTP {status}: {shorten(said, 500)}"
    # This 429 means that one request exceeds a whole minute's allowance, so waiting would not help.
    if "request too large" in said.lower() if status == 429 else re.search(_OVERFLOW, said):
        return too_long(detail)
    retry = status in (408, 409, 429) or status >= 500
    if status == 402 or re.search(_NO_CREDIT, said):
        notice, retry = "The model's quota is used up. The operator should check billing with the provider.", False
    elif status == 401 or re.search(_BAD_KEY, said):
        notice = "The model's provider refused the key. The operator should check provider.api_key."
    elif status == 403:
        notice = "The model's provider denied access, for provider.api_key, the region or the text. The log says why."
    elif status == 404 or 300 <= status < 400 or re.search(_NO_MODEL, said):
        notice = "The model was not found. The operator should check the name in provider.model, and provider.base_url."
    elif status == 429:
        notice = "The model is over its rate limit or quota. Please try again in a minute."
    elif retry:
        notice = "The model's provider is having trouble. Please try again in a moment."
    else:
        notice = "The model refused this request. /new starts afresh; the operator can find the reason in the log."
    retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), retry)
    return RequestFailure(detail, notice, retry=retry, wait=asked_wait(headers), status=status, said=said)


def too_long(detail: str) -> Overflow:
    return Overflow(detail, "That is more than the model can read at once. Send less, or start afresh with /new.")
