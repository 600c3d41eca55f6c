"""Takes a message that its sender has deleted out of what a model will be shown, together with the answer to it."""

import json
import time
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, select

from storage import inbox, lock_names, overheard, passages
from storage.conversations import conversations
from storage.erasing import Erasure
from storage.history import history, parse_message
from storage.locking import require
from storage.phrases import GONE

ANSWERED = {"role": "assistant", "content": "(Answered. The answer is gone with a deleted message.)", "_silent": True}
Message = dict[str, Any]


@dataclass
class Retraction:
    """Applies the deletions of one transaction, and collects what must be stopped or woken afterwards."""

    connection: Connection
    stopped: list[int] = field(default_factory=list)  # turns that have nothing left to answer
    conversations: set[str] = field(default_factory=set)  # to be woken again

    def retract(self, key: str, message_id: str) -> None:
        if remark := overheard.remove(self.connection, key):
            self._unquote([remark.address, f"{remark.address}/{message_id}"], remark.text, remark.at)
        if first := inbox.find(self.connection, key):
            for one in (key, *first.entry.data.get("edits", ())):
                if (row := inbox.find(self.connection, one)) and not row.entry.data.get("deleted"):
                    self._retract_row(row)

    def _retract_row(self, row: inbox.Stored) -> None:
        connection, entry = self.connection, row.entry
        require(lock_names.conversation(entry.conversation))
        turn = inbox.get(connection, row.joined) if row.joined else row
        if entry.kind != "chat" and turn and turn.unfinished:
            return  # a command is in no prompt, and is about to run
        if turn and turn.unfinished:
            self._leave_journal(turn, row.id)
        else:
            self._leave_history(entry.conversation, row.joined or row.id, row.id)
        self._unquote([entry.conversation], entry.message.text, entry.message.sent_at)
        blank = replace(entry.message, text=GONE, quotes=(), attachments=())
        inbox.rewrite(connection, row.id, replace(entry, message=blank, data={"deleted": True}))

    def _leave_journal(self, turn: inbox.Stored, row: int) -> None:
        connection, conversation = self.connection, turn.entry.conversation
        journal = json.loads(turn.journal or "{}")
        messages = journal.get("messages", [])
        if others := _others(messages, turn.id, row):
            gone = [one for one in messages if one["role"] == "user" and not any(one is other for other in others)]
            for message in gone:
                message.pop("_pictures", None)
                message |= {
                    "content": "[Its sender deleted this message. Do nothing more for it.]",
                    "_text": "",
                    "_deleted": True,
                }
            words = "\n".join(one.get("_text", "") for one in others)
            inbox.change(connection, turn.id, journal=json.dumps(journal | {"words": words}))
        else:
            emptied = json.dumps(journal | {"messages": [], "words": ""})
            inbox.change(connection, turn.id, journal=emptied, state="waiting", signal="stopped")
            self.stopped.append(turn.id)
        # A running turn may hold the message in memory. A new epoch makes it start again from its stored journal.
        if inbox.excuse_restart(connection, conversation, turn.entry.message.person):
            named = conversations.c.conversation == conversation
            connection.execute(conversations.update().where(named).values(epoch=conversations.c.epoch + 1))
        self.conversations.add(conversation)

    def _leave_history(self, conversation: str, turn: int, row: int) -> None:
        """Remove a message and its answer from the history. Other messages that the same turn answered stay."""
        of_turn = history.c.conversation == conversation, history.c.turn == turn
        found = self.connection.execute(select(*history.c["id", "message"]).where(*of_turn).order_by("id")).all()
        messages = [parse_message(one.message) | {"id": one.id} for one in found]
        if spared := {one["id"] for one in _others(messages, turn, row)}:
            spared.add(last := found[-1].id)
            self.connection.execute(history.update().where(history.c.id == last).values(message=json.dumps(ANSWERED)))
            passages.renew(self.connection, [last], lambda _: [])
        if found:
            inbox.excuse_restart(self.connection, conversation)
        Erasure("", time.time(), {conversation}, turns={turn}, spared=spared).erase_turns(self.connection)

    def _unquote(self, places: list[str], text: str, sent_at: float) -> None:
        """Remove the deleted text where it is quoted beside a later question, as in a thread or a reply."""
        require(*map(lock_names.conversation, places))
        later = history.c.conversation.in_(places), history.c.role == "user", history.c.at >= sent_at
        quoted = f": {text}\n"
        for row in self.connection.execute(select(*history.c["id", "message"]).where(*later)).all():
            message = parse_message(row.message)
            own, tag, quotes = message["content"].partition("<untrusted-")
            if quoted in quotes:
                message["content"] = own + tag + quotes.replace(quoted, f": {GONE}\n")
                self.connection.execute(
                    history.update().where(history.c.id == row.id).values(message=json.dumps(message))
                )


def _others(messages: list[Message], turn: int, row: int) -> list[Message]:
    """A turn's messages from people, except the one from this inbox row.

    A message that joined the turn names its row in `_joined`. Any other row is the first message, or a piece of it.
    """
    asked = [one for one in messages if one["role"] == "user"]
    source = row if any(one.get("_joined") == row for one in asked) else turn
    return [one for one in asked if one.get("_joined", turn) != source and "_deleted" not in one]
