"""Questions that wait for a person's yes or no: a tool call, a stranger's pairing, or another request to an owner."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, Boolean, Column, Connection, Double, Index, Table, Text, select

from messages.labels import Label
from storage.grants import Grant
from storage.schema import delete_some, insert_new, label_column, metadata

CODE_LENGTH = 6

approvals = Table(
    "approvals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("for_owner", Boolean, nullable=False),
    Column("conversation", Text, nullable=False),
    Column("turn", BigInteger),
    Column("decision", Text, nullable=False),
    Column("decided_by", Text, nullable=False),
    Column("asked_in", Text, nullable=False, server_default=""),
    Column("offer", Text, nullable=False, server_default=""),
    label_column(),
    Index(None, "decision", "expires_at"),
    Index(None, "asked_in", "decision"),
)


class Approval(NamedTuple):
    id: str  # unguessable; for a pairing, its code
    key: str  # ties the answer to exactly what was asked
    kind: str  # call, pairing or request
    question: str  # Markdown
    created_at: float
    expires_at: float
    person: str = ""  # whose turn it is, or the stranger
    for_owner: bool = True  # if False, `person` may answer too
    conversation: str = ""
    turn: int | None = None
    decision: str = "pending"  # or approve, always, approve_turn, deny, expired
    decided_by: str = ""
    asked_in: str = ""  # the address of the chat that shows it, if one does
    offer: str = ""  # the `Grant` that `Always allow` would store
    label: Label = Label()  # the label of any model-written text in the question

    @property
    def approved(self) -> bool:
        return self.decision in ("approve", "always", "approve_turn")

    @property
    def code(self) -> str:
        """The short code that a person types to pick this question. Knowing it gives no right to answer."""
        return self.id if self.kind == "pairing" else self.id[:CODE_LENGTH].upper()

    @property
    def grant(self) -> Grant | None:
        return Grant.parse(self.offer) if self.offer else None


_add = insert_new(approvals, approvals.c.id)
_PENDING = approvals.c.decision == "pending"


def add(connection: Connection, approval: Approval) -> bool:
    return connection.scalar(_add(connection), approval._asdict()) is not None


def place(connection: Connection, approval_id: str, address: str) -> None:
    connection.execute(approvals.update().where(approvals.c.id == approval_id).values(asked_in=address))


def get(connection: Connection, approval_id: str) -> Approval | None:
    row = connection.execute(select(approvals).where(approvals.c.id == approval_id)).first()
    return Approval(*row) if row else None


def by_key(connection: Connection, key: str) -> Approval | None:
    row = connection.execute(select(approvals).where(approvals.c.key == key)).first()
    return Approval(*row) if row else None


def decide(connection: Connection, approval_id: str, decision: str, by: str) -> bool:
    """Record a decision. Returns False if the question was already decided."""
    undecided = approvals.update().where(approvals.c.id == approval_id, _PENDING)
    return connection.execute(undecided.values(decision=decision, decided_by=by)).rowcount > 0


def pending(
    connection: Connection, *, kind: str | None = None, turn: int | None = None, due: float | None = None
) -> list[Approval]:
    found = select(approvals).where(_PENDING).order_by(approvals.c.created_at).limit(1000)
    if kind:
        found = found.where(approvals.c.kind == kind)
    if turn:
        found = found.where(approvals.c.turn == turn)
    if due:
        found = found.where(approvals.c.expires_at <= due)
    return [Approval(*row) for row in connection.execute(found)]


def open_in(connection: Connection, addresses: Sequence[str], now: float) -> list[Approval]:
    """The questions that these chats show and that can still be answered, oldest first."""
    found = select(approvals).where(approvals.c.asked_in.in_(addresses), _PENDING, approvals.c.expires_at > now)
    return [Approval(*row) for row in connection.execute(found.order_by(approvals.c.created_at).limit(1000))]


def concerning(connection: Connection, conversation: str, now: float) -> list[Approval]:
    """The open questions that a chat shows, and those of its own turns that were asked elsewhere. Oldest first."""
    its = (approvals.c.asked_in == conversation) | (approvals.c.conversation == conversation)
    found = select(approvals).where(its, _PENDING, approvals.c.expires_at > now)
    return [Approval(*row) for row in connection.execute(found.order_by(approvals.c.created_at).limit(1000))]


def with_code(connection: Connection, code: str) -> list[Approval]:
    """The pending questions that have this code, in any letter case, or this id."""
    return [one for one in pending(connection) if code.upper() in (one.code, one.id.upper())]


def asked_to_pair(connection: Connection, account: str, since: float) -> bool:
    asked = approvals.c.kind == "pairing", approvals.c.person == account, approvals.c.created_at > since
    return connection.scalar(select(approvals.c.id).where(*asked).limit(1)) is not None


def expire(connection: Connection, before: float) -> int:
    """Delete old, decided questions. Answered requests are kept, since what an owner allowed stays allowed."""
    lasting = (approvals.c.kind == "request") & (approvals.c.decision != "expired")
    return delete_some(connection, approvals, ~_PENDING, ~lasting, approvals.c.created_at < before)
