"""The base class and field types for the tables of the config file."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from messages.address import Address

ANY_ID = r"[^@#*\s]\S*|[@#][^\s:]+:\S+"
"""The id of a person or a chat. A bare @name or #name is a mistake, but @ana:example.org is an id."""


class Section(BaseModel):
    """One table. An unknown key is an error, and ids may be typed as numbers."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


def optional_table() -> Any:
    """The default of a table inside another. It is read as an empty table, so it needs no validator of its own."""
    return Field(default_factory=dict, validate_default=True)


def _url(text: str) -> str:
    parts = urlsplit(text := text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a full address that starts with http:// or https://")
    return text


def _person(text: str) -> str:
    channel, _, user = text.strip().partition(":")
    if not re.fullmatch(ANY_ID, user):
        raise ValueError(
            f"{text!r} is not a person. Write the platform and the id, like telegram:123456789; "
            "the bot's answer to a stranger's direct message shows it"
        )
    is_mail_address = re.fullmatch(r"[^@:]+@[^@:]+", user)  # people type those in any letter case
    return f"{channel.lower()}:{user.lower() if is_mail_address else user}"


PersonId = Annotated[str, AfterValidator(_person)]
Endpoint = Annotated[str, AfterValidator(_url)]
"""An http(s) address as it was typed: a server may redirect one that has lost its closing slash."""
Url = Annotated[Endpoint, AfterValidator(lambda text: text.rstrip("/"))]
"""One that paths are added to."""
AddressText = Annotated[str, AfterValidator(lambda text: str(Address.parse(text)))]
