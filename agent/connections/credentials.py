"""Tells the secrets in an MCP server's entry from its plain settings, which results may repeat."""

import re

from agent.settings.connections import ServerSettings

_SECRET_NAME = r"(?i)key|token|secret|passw|pwd|auth|credential|cookie|(^|_)(pat|pass)($|_)"
_TOKEN = r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{24,}"
_PASSWORD_IN_URL = r"://[^/:@\s]*:([^/\s]+)@"
_NAMED = r"(?:^|[\s?&])([\w-]{1,100})(?:=|: ?)((?:Bearer |Basic )?[^\s&]+)"


def secrets_in(server: ServerSettings) -> list[str]:
    """The secrets in a server's settings, longest first."""
    texts = [*server.args, *server.env.values(), *server.headers.values(), server.url or ""]
    flags = [(flag, value) for flag, value in zip(server.args, server.args[1:], strict=False) if flag.startswith("--")]
    named = [*server.env.items(), *server.headers.items(), *flags]
    named += [pair for text in texts for pair in re.findall(_NAMED, text)]
    found = {re.sub("^(Bearer|Basic) ", "", value) for name, value in named if re.search(_SECRET_NAME, name)}
    found |= {password for text in texts for password in re.findall(_PASSWORD_IN_URL, text)}
    parts = (*server.env.values(), *server.headers.values(), *re.split("[/?&=]", server.url or ""))
    found |= {part for part in parts if re.fullmatch(_TOKEN, part)}
    return sorted((secret for secret in found if secret and not secret.startswith("-")), key=len, reverse=True)
