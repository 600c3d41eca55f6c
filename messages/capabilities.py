"""A platform's limits and features, as data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

VoiceFormat = Literal["m4a", "opus"]


class Rate(NamedTuple):
    sends: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What a platform can do, and its limits."""

    upload_bytes: int = 0  # 0 means that the platform takes no files
    download_bytes: int = 20 << 20
    voice_formats: tuple[VoiceFormat, ...] = ()  # formats that play as a voice note; other audio is a file
    buttons: bool = False
    links_replies: bool = False  # an answer in a group links to its question
    command_prefix: str = "/"
    typing_seconds: float = 5
    chat_rate: Rate | None = None
    group_rate: Rate | None = None
    overall_rate: Rate | None = None
    draft_seconds: float = 1  # the least time between two drafts in one chat
    draft_rate: Rate | None = None  # drafts in all chats together
    keeps_seconds: float | None = None  # how long messages wait for a gateway that is down; None is for ever
    # A push service only notifies: nobody replies, an address needs no chat, and a message may have a title and url.
    push: bool = False
    tool: str = ""  # the channel's own tool, if any; its rules apply to every way of sending here
    # The next two are for the gateway's built-in channels. With `own_client`, the client is Dovecote's own: it uploads
    # files itself, sees each step of a turn, and gets a reply to every message.
    own_client: bool = False
    for_hooks: bool = False  # only webhooks write here; people and tools cannot send to it
    greets_strangers: bool = True  # if not, only the owners learn of a stranger's pairing code
    voice_as_file: bool = False  # speech in `voice_formats` plays in the chat, but is shown as an audio file
