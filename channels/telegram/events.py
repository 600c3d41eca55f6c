"""From Telegram's updates to `Inbound` and `Press`."""

from dataclasses import replace

from channels.kit import utf16_length
from channels.telegram.api import Json
from channels.telegram.content import Me, attachments, description, with_description, written
from channels.telegram.vocabulary import MESSAGE_FIELDS
from messages.address import Address
from messages.inbound import PASTE, Attachment, Inbound, Press, Quote, Sender

# A client cuts a long paste at a line's end, so a piece can fall well short of the limit of 4,096.
PASTE_LENGTH = 3000


def address(message: Json, channel: str) -> Address:
    topic = message.get("message_thread_id", "") if message.get("is_topic_message") else ""
    return Address(channel, str(message["chat"]["id"]), str(topic))


def inbound(message: Json, me: Me, channel: str) -> Inbound | None:
    """None for a service message, and for a command that is addressed to another bot."""
    words, files = written(message, me._replace(channel=channel)), attachments(message)
    text = with_description(words.text, message)
    mentioned, names_others, quotes = words.names_me, words.names_others, []
    if not (text or files or mentioned or (text := _unknown_kind(message))):
        return None
    if origin := message.get("forward_origin"):
        quotes.append(Quote("forward", _origin(origin), text))
        text, files, mentioned, names_others = "", _as_forwarded(files), False, False
    elif words.for_another_bot:
        return None
    sender = _sender(message)
    if answered := _replied_to(message):
        author = _sender(answered)
        own = author.id == str(me.id)
        mentioned, names_others = mentioned or own, names_others or not (own or author.id == sender.id)
        chosen = message.get("quote", {}).get("text")
        if said := chosen or with_description(written(answered, None).text, answered):
            quotes.append(Quote("reply", author.name, said, own))
        files += () if own else _as_forwarded(attachments(answered))
    elif elsewhere := message.get("external_reply"):  # in another chat or topic; its text comes only as a quote
        if said := message.get("quote", {}).get("text") or description(elsewhere):
            quotes.append(Quote("reply", _origin(elsewhere["origin"]), said))
        files += _as_forwarded(attachments(elsewhere))
    elif story := message.get("reply_to_story"):
        quotes.append(Quote("reply", name_of(story["chat"]), description({"story": story})))
    where = address(message, channel)
    return Inbound(
        id=str(message["message_id"]),
        address=where,
        sender=sender,
        text=text,
        sent_at=float(message["date"]),
        direct=message["chat"]["type"] == "private",
        mentioned=mentioned,
        names_others=names_others,
        threaded=bool(where.thread),
        bundle=message.get("media_group_id")
        or (PASTE if utf16_length(message.get("text", "")) >= PASTE_LENGTH else ""),
        attachments=files,
        quotes=tuple(quotes),
    )


def press(query: Json, channel: str) -> Press | None:
    if "data" not in query or not (message := query.get("message")):
        return None
    direct = message["chat"]["type"] == "private"
    return Press(address(message, channel), _person(query["from"]), query["data"], direct)


def _replied_to(message: Json) -> Json | None:
    """The message that this one replies to.

    Telegram marks every message in a topic as a reply to its opener, so that is ignored.
    """
    answered: Json | None = message.get("reply_to_message")
    return None if not answered or "forum_topic_created" in answered else answered


def _as_forwarded(files: tuple[Attachment, ...]) -> tuple[Attachment, ...]:
    return tuple(replace(file, forwarded=True) for file in files)


def _sender(message: Json) -> Sender:
    """Anonymous admins and channels all share one placeholder in `from`, so they go by their chat's id."""
    if chat := message.get("sender_chat"):
        outsider = chat["id"] != message["chat"]["id"]
        return Sender(str(chat["id"]), name_of(chat), bot=bool(message.get("is_automatic_forward")), guest=outsider)
    return _person(message["from"])


def _person(user: Json) -> Sender:
    language, handle = user.get("language_code", ""), user.get("username", "")
    return Sender(str(user["id"]), name_of(user), bot=bool(user.get("is_bot")), language=language, handle=handle)


def name_of(who: Json) -> str:
    return str(who.get("title") or f"{who.get('first_name', '')} {who.get('last_name', '')}".strip())


def _origin(origin: Json) -> str:
    who = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat")
    name = name_of(who) if who else str(origin.get("sender_user_name", ""))
    return f"{name} ({origin['author_signature']})" if origin.get("author_signature") else name


def _unknown_kind(message: Json) -> str:
    """A placeholder for a kind of message that is newer than this code, so that a direct one does not vanish."""
    unknown = message.keys() - MESSAGE_FIELDS
    return "[a message of a kind that cannot be opened]" if unknown and message["chat"]["type"] == "private" else ""
