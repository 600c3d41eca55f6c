"""Adds to the inbox and the outbox inside a transaction, and records whom to wake after the commit."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from messages.outbound import Outbound
from storage import inbox, lock_names, outbox
from storage.approvals import Approval
from storage.locking import acquire


@dataclass(slots=True, eq=False)
class Queues:
    """The inbox and the outbox, as one transaction sees them."""

    connection: Connection
    conversations: list[tuple[str, str, bool]] = field(default_factory=list)  # each with its source and urgency
    addresses: list[str] = field(default_factory=list)
    decided: list[Approval] = field(default_factory=list)

    def enter(self, entry: inbox.Entry) -> int | None:
        """The new row's id, or None if its key was seen before."""
        if row := inbox.add(self.connection, entry):
            self.conversations.append((entry.conversation, entry.message.person, entry.urgent))
        return row

    def resume(self, conversation: str, turn: int) -> None:
        """Wake a turn that is parked, or about to be."""
        acquire(self.connection, lock_names.conversation(conversation))
        inbox.wake(self.connection, turn)
        self.conversations.append((conversation, conversation, False))

    def send(self, message: Outbound, key: str, person: str = "", reply: bool = False) -> int | None:
        """The new row's id, or None if its key was seen before. A `reply` goes before other chats' notices."""
        if row := outbox.add(self.connection, message, key, person, reply=reply):
            self.addresses.append(str(message.to))
        return row
