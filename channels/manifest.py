"""What the gateway knows about a platform before it imports any of that platform's code."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from channels.contract import Channel
from channels.settings import ChannelSettings
from messages.problems import missing_extra


@dataclass(frozen=True, slots=True)
class Manifest:
    """Every start reads every manifest, so its module must import no SDK."""

    title: str
    channel: str  # the class, as "module:Class"
    settings: str = ""  # the model of its table, as "module:Class"; by default the class's `Settings`
    # The secret keys, each with its environment variable. Setting the first variable switches the platform on.
    variables: Mapping[str, str] = field(default_factory=dict)
    extra: str = ""  # the extra of Dovecote that installs its SDK
    top_level_table: bool = False  # its table may be written [NAME] as well as [channels.NAME]
    # What `dovecote restore` says if the backup left out the channel's secret state.
    without_secrets: str = "It signs in again."

    # For the manual's table of platforms, which reads the abilities from the class.
    after_downtime: str = ""  # what becomes of messages that were written while the gateway was down
    cut_off_send: str = "Sent once more, marked"  # and of a send that a broken connection or a crash cut off
    tried_against: str = "Only a simulator"

    # The rest is for `dovecote init`, which asks for the `variables` and for every other required key.
    purpose: str = ""  # shown after the title in the menu
    steps: str | Callable[[str], str] = ""  # how to get the secrets; a function is given the bot's name
    alternatives: Mapping[str, str] = field(default_factory=dict)  # a key is not asked for if its alternative is set
    last_step: Callable[[Any], str] | None = None  # given the finished settings, says what is left to do

    def channel_class(self) -> type[Channel]:
        """Imports the SDK, which can take half a second."""
        try:
            found: type[Channel] = pkgutil.resolve_name(self.channel)
        except ModuleNotFoundError as error:
            if self.extra:
                raise missing_extra(self.extra, self.title) from error
            raise
        return found

    def settings_class(self) -> type[ChannelSettings]:
        return pkgutil.resolve_name(self.settings) if self.settings else self.channel_class().Settings
