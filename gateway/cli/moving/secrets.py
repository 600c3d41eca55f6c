"""Takes the secrets out of what a backup is about to hold."""

import re
from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit
from pydantic import BaseModel, SecretStr
from sqlalchemy import Connection

from agent.admin.tools import PROXY_NOTE
from channels.catalog import manifest_of
from channels.contract import SECRET
from gateway.config.loading import REFERENCE
from gateway.config.settings import Config
from gateway.core.opening import TOKEN_NOTE
from messages.secrets import redact
from storage.notes import notes
from storage.oauth import oauth

_WORDS = "(?:token|secret|pass(?:word|wd|phrase)|key|authorization|cookie|credentials?|(?<![a-z])(?:pass|pwd|pat|auth))"
_LABEL = re.compile(rf"{_WORDS}(?![a-z])", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/\s]*:[^/\s]+@")
_INSIDE = re.compile(rf"{_URL_PASSWORD.pattern}|{_WORDS}=[^\s&]", re.IGNORECASE)
_ASSIGNED = re.compile(rf"""{_URL_PASSWORD.pattern}|{_WORDS}["']?\s*[:=]""", re.IGNORECASE)  # as in a header or JSON
_COMMENTED_OUT = re.compile(rf"^([ \t]*#.*?{_WORDS}[ \t]*=[ \t]*)(?![ \t]|.?\$\{{).+", re.IGNORECASE | re.MULTILINE)
_OF_CHANNELS = f"% {SECRET}%"  # a channel's state is stored under its name, a space and its own key


def without_secrets(text: str, config: Config) -> tuple[str, list[str]]:
    """The config with a `${NAME}` in place of each secret that is written out in it, and those names."""
    document, typed, names = tomlkit.parse(text), set(_secret_values(config)), []
    for holder, key, path, label in list(_texts(document, ())):
        value = str(holder[key])
        plain = REFERENCE.sub("", value)
        # What an MCP server is given has no type, so only its label tells. A short secret may equal a harmless value.
        untyped = path[0] == "mcp" and path[-2] in ("env", "headers", "args") and plain == value
        labelled = _LABEL.search(label) and (untyped or value.strip() in typed)
        within = not re.search(r"\s", plain) and (redact(plain) != plain or _INSIDE.search(plain))
        if labelled or within or (untyped and _ASSIGNED.search(value)):
            names.append(re.sub(r"\W", "_", "_".join(path), flags=re.ASCII).upper())
            holder[key] = f"${{{names[-1]}}}"
        elif redact(plain) != plain:  # in a sentence, such as a prompt
            holder[key] = redact(value)
    cleaned = _COMMENTED_OUT.sub(r"\1…", tomlkit.dumps(document))
    return re.sub("#.*", lambda comment: _URL_PASSWORD.sub("://…@", redact(comment[0])), cleaned), names


def delete_secrets(copy: Connection, config: Config) -> list[str]:
    """Delete the secrets from a copy of the database. Returns what the operator must do about each kind."""
    copy.execute(notes.delete().where(notes.c.key == TOKEN_NOTE))
    keys = copy.scalars(notes.delete().where(notes.c.key.like(_OF_CHANNELS)).returning(notes.c.key))
    channels = {re.split("[ @]", key)[0] for key in keys}  # a later bot account's id follows the name
    left_out = [
        f"The keys and the sign-in of {name}. {manifest_of(settings.channel_type).without_secrets}"
        for name, settings in config.channels.items()
        if name in channels
    ]
    if copy.execute(oauth.delete()).rowcount:
        left_out.append("The sign-ins to MCP servers. Sign in to each again with: dovecote mcp login NAME")
    if copy.execute(notes.delete().where(notes.c.key == PROXY_NOTE, notes.c.value.contains("@"))).rowcount:
        left_out.append("The proxy that was set in a chat, since its address has a password. Set it again.")
    return left_out


def _secret_values(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr) and value.get_secret_value():
        yield value.get_secret_value()
    elif isinstance(value, BaseModel):
        yield from _secret_values(vars(value))
    elif isinstance(value, dict | list | tuple):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _secret_values(one)


def _texts(holder: Any, path: tuple[str, ...]) -> Iterator[tuple[Any, str | int, tuple[str, ...], str]]:
    """Each text or integer: what holds it, its key there, its path, and its key or the flag before it."""
    label = ""
    for key, value in holder.items() if isinstance(holder, MutableMapping) else enumerate(holder):
        if isinstance(value, str | int) and not isinstance(value, bool):  # a password of digits may lack its quotes
            yield holder, key, (*path, str(key)), key if isinstance(key, str) else label
            label = str(value) if str(value).startswith("-") and "=" not in str(value) else ""
        elif isinstance(value, MutableMapping | list):
            yield from _texts(value, (*path, str(key)))
