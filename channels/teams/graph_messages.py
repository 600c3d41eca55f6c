"""Rewrites Graph's messages as the activities that Teams would have delivered, so that both are read alike.

A message has the same id in both, which is why one that comes both ways is stored once.
"""

import html
import re
from datetime import datetime

from bs4 import BeautifulSoup

from channels.teams.api import Json, as_object
from channels.teams.cards import is_card
from channels.teams.conversations import Reference
from channels.teams.files import MISSED_FILE, WITH_GRAPH_TOKEN, named_file
from channels.teams.reading import SCHEMA
from messages.inbound import Attachment

_PICTURE = re.compile(r'src="[^"]*/hostedContents/([\w=+-]+)/\$value"')


def time_of(message: Json, event: str) -> float:
    """When it was `created`, `lastModified`, `lastEdited` or `deleted`, or 0 if never."""
    text = message.get(f"{event}DateTime")
    return datetime.fromisoformat(text).timestamp() if text else 0


def as_activity(message: Json, chat: Reference, team: str, bot: str) -> Json:
    thread = (message.get("replyToId") or message["id"]) if team else ""
    markup = message["body"].get("content") or ""
    if message["body"].get("contentType") != "html":
        markup = html.escape(markup).replace("\n", "<br>")
    attached = message.get("attachments") or ()
    quotes = "".join(map(_quote, attached))
    cards = [one | {"content": _content(one)} for one in attached if is_card(one)]
    return {
        "type": "message",
        "id": message["id"],
        "timestamp": message["createdDateTime"],
        "serviceUrl": chat.service,
        "from": _account(message["from"]),
        "recipient": {"id": bot},
        "conversation": {
            "id": chat._replace(thread=thread).conversation,
            "conversationType": "personal" if chat.personal else "channel" if team else "groupChat",
        },
        "channelData": {"team": {"id": team}} if team else {},
        "attachments": [{"contentType": "text/html", "content": quotes + markup}, *cards],
        "entities": [_mention(one) for one in message.get("mentions") or () if _account(one.get("mentioned"))],
    }


def attachments(message: Json, chat: Reference, listing: str) -> tuple[Attachment, ...]:
    """A picture is fetched from its own message, whatever address its sender's app wrote."""
    parent = f"{message['replyToId']}/replies/" if message.get("replyToId") else ""
    hosted = f"{WITH_GRAPH_TOKEN}{listing}/{parent}{message['id']}/hostedContents"
    pictures = _PICTURE.findall(message["body"].get("content") or "")
    files = [one for one in message.get("attachments") or () if one.get("contentType") == "reference"]
    return (
        *(Attachment(f"{hosted}/{one}/$value", "picture.png", "image/png") for one in pictures),
        *(named_file(MISSED_FILE, one.get("name")) for one in files if chat.personal),  # as in an activity
    )


def _account(identities: Json | None) -> Json:
    """Empty if Graph names nobody."""
    for kind in ("application", "user", "conversation", "tag"):
        if one := (identities or {}).get(kind):
            return {"id": "28:" * (kind == "application") + one["id"], "name": one.get("displayName") or ""}
    return {}


def _mention(mention: Json) -> Json:
    text = f"<at>{html.escape(mention['mentionText'])}</at>"
    return {"type": "mention", "text": text, "mentioned": _account(mention["mentioned"])}


def _content(attachment: Json) -> Json:
    return as_object((attachment.get("content") or "").encode(errors="replace"))


def _quote(attachment: Json) -> str:
    content = _content(attachment)
    match attachment.get("contentType"):
        case "messageReference":
            preview = html.escape(content.get("messagePreview") or "")
            kind, author, words = "Reply", content.get("messageSender"), preview
        case "forwardedMessageReference":
            # Parsing it drops any stray closing tag, which would end the quote early.
            parsed = BeautifulSoup(content.get("originalMessageContent") or "", "html.parser")
            kind, author, words = "Forward", content.get("originalMessageSender"), str(parsed)
        case _:
            return ""
    if account := {key: html.escape(value) for key, value in _account(author).items()}:
        words = f'<strong itemprop="mri" itemid="{account["id"]}">{account["name"]}</strong>{words}'
    quoted = html.escape(str(content.get("messageId", "")))
    return f'<blockquote itemtype="{SCHEMA}{kind}" itemid="{quoted}">{words}</blockquote>'
