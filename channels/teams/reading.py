"""Turns Teams' activities into `Inbound`."""

import asyncio
import html
import time
from dataclasses import replace
from datetime import datetime

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from channels.teams import cards
from channels.teams.api import Json
from channels.teams.conversations import Conversations, Reference, person_id
from channels.teams.files import FILE_DOWNLOAD, named_file, picture_ref, sharepoint_ref
from channels.teams.settings import TeamsSettings
from messages.address import Address
from messages.contacts import mention
from messages.inbound import Attachment, Inbound, Quote, Sender

SCHEMA = "http://schema.skype.com/"
MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)  # from JSON of another shape
_MARKDOWN = MarkdownConverter(escape_asterisks=False, escape_underscores=False, heading_style="ATX", bullets="-")


class Reader:
    def __init__(self, settings: TeamsSettings, conversations: Conversations) -> None:
        self._settings, self._conversations = settings, conversations

    def address(self, activity: Json) -> Address:
        reference = reference_of(activity)
        return Address(self._settings.channel_name, reference.chat, reference.thread)

    async def sender(self, activity: Json) -> Sender:
        sender, reference, rules = _sender(activity), reference_of(activity), self._settings
        by_place = reference.chat in rules.allowed_chats or not set(sender.groups).isdisjoint(rules.allowed_groups)
        if by_place and not sender.bot and {sender.id, "*"}.isdisjoint(rules.allowed_users):
            return replace(sender, guest=await self._conversations.is_guest(reference, activity["from"]["id"]))
        return sender

    async def message(self, activity: Json) -> Inbound:
        return await asyncio.to_thread(_message, activity, self.address(activity), await self.sender(activity))


def reference_of(activity: Json) -> Reference:
    conversation = activity["conversation"]
    chat, _, thread = conversation["id"].partition(";messageid=")
    kind = conversation.get("conversationType")
    name = str(conversation.get("name") or "")[:250] if kind == "groupChat" else ""
    return Reference(activity["serviceUrl"], chat, kind == "personal", thread, name)


def team_of(activity: Json) -> str:
    """Empty outside a channel."""
    return str(((activity.get("channelData") or {}).get("team") or {}).get("id", ""))


def _sender(activity: Json) -> Sender:
    account, team = activity["from"], team_of(activity)
    return Sender(
        person_id(account),
        name=account.get("name") or "",
        bot=account["id"].startswith("28:") or account.get("role") == "bot",
        groups=(team,) if team else (),
        language=activity.get("locale") or "",
        timezone=activity.get("localTimezone") or "",
    )


def _message(activity: Json, address: Address, sender: Sender) -> Inbound:
    """It parses HTML, so it runs in a thread."""
    reference, bot, attached = reference_of(activity), activity["recipient"]["id"], activity.get("attachments") or ()
    # `text` lacks the addresses of links, and does not set quoted words apart from the sender's own.
    markup = next((one["content"] for one in attached if one.get("contentType") == "text/html"), None)
    text, quotes = _read(markup, bot) if markup else (activity.get("text") or "", [])
    named = [one for one in activity.get("entities") or () if one.get("type") == "mention"]
    for one in named:
        account = one["mentioned"]
        link = mention(f"@{account.get('name') or ''}", Address(address.channel, person_id(account)))
        text = text.replace(html.unescape(one.get("text") or "<at></at>"), "" if account["id"] == bot else link, 1)
    ids = {one["mentioned"]["id"] for one in named}
    replied = [quote for quote in quotes if quote.kind == "reply"]
    at = datetime.fromisoformat(activity["timestamp"]).timestamp() if activity.get("timestamp") else time.time()
    is_edit = activity["type"] == "messageUpdate"
    return Inbound(
        id=activity["id"],
        address=address,
        sender=sender,
        text=text.replace("\xa0", " ").strip(),
        sent_at=int(activity["id"]) / 1000 if is_edit and activity["id"].isdecimal() else at,  # an id is its time
        direct=reference.personal,
        mentioned=bot in ids or any(quote.own for quote in replied),
        names_others=bool(ids - {bot}) or any(not quote.own for quote in replied),
        threaded=address.thread not in ("", activity["id"]),
        attachments=tuple(filter(None, (_attachment(one, reference.service) for one in attached))),
        quotes=(*quotes, *filter(None, map(cards.as_quote, attached))),
        edited_at=at if is_edit else 0,
    )


def _read(markup: str, bot: str) -> tuple[str, list[Quote]]:
    soup, quotes = BeautifulSoup(markup, "html.parser"), []
    for picture in soup.find_all(["emoji", "img"]):
        is_emoji = picture.name == "emoji" or picture.get("itemtype") == f"{SCHEMA}Emoji"
        picture.replace_with(str(picture.get("alt", "")) if is_emoji else "")
    while block := soup.select_one(f'blockquote[itemtype="{SCHEMA}Reply"], blockquote[itemtype="{SCHEMA}Forward"]'):
        quotes.append(_quote(block.extract(), bot))
    for name in soup.select(f'[itemtype="{SCHEMA}Mention"], at'):
        name.replace_with(f"<at>{name.get_text()}</at>")
    return _MARKDOWN.convert_soup(soup), quotes


def _quote(block: Tag, bot: str) -> Quote:
    author = block.select_one('[itemprop="mri"]')
    name = author.extract().get_text() if author else ""
    text = _MARKDOWN.convert_soup(block).strip()
    words = "\n".join(line.removeprefix(">").removeprefix(" ") for line in text.split("\n")).strip()
    if block["itemtype"] == f"{SCHEMA}Forward":
        return Quote("forward", name, words)
    return Quote("reply", name, words, author is not None and author.get("itemid") == bot, str(block.get("itemid", "")))


def _attachment(one: Json, service: str) -> Attachment | None:
    kind = one.get("contentType") or ""
    if kind == FILE_DOWNLOAD:
        return named_file(sharepoint_ref(one["content"]["downloadUrl"], service), one.get("name"))
    if kind.startswith("image/") and (ref := picture_ref(one.get("contentUrl") or "", service)):
        return Attachment(ref, one.get("name") or "picture.png", "image/png" if kind == "image/*" else kind)
    return None
