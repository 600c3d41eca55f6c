"""Skills, and who has switched which on."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    CompoundSelect,
    Connection,
    ForeignKey,
    Table,
    Text,
    bindparam,
    func,
    literal,
    literal_column,
    null,
    select,
    union_all,
)

from messages.labels import Label
from storage import lock_names
from storage.chat_settings import chat_settings
from storage.compiled import rows
from storage.facts import OUTDATED, facts
from storage.files import files
from storage.history import history
from storage.locking import require
from storage.schema import RowId, metadata

MAX_BRIEFED = 50

skills = Table(
    "skills",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("file", Text, ForeignKey(files.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("scope", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("active", Boolean, nullable=False),
)
muted_skills = Table(  # by name, so that a new version of a shared skill stays off too
    "muted_skills",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("scope", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
)


class Skill(NamedTuple):
    file: str
    scope: str
    name: str
    description: str
    body: str
    active: bool  # for the scope that asked


class Briefed(NamedTuple):
    facts: list[tuple[str, str]]  # the authors' own core facts, newest first: key and content
    skills: list[tuple[str, str]]  # the active ones, the scope's own first: name and description
    chat_settings: dict[str, str]
    holds_more: bool  # the scope has messages, facts or documents that are neither loaded nor listed here


_scope = bindparam("scope", type_=Text)
_visible = (skills.c.scope == _scope) | (skills.c.scope == bindparam("shared"))
_active = skills.c.active & skills.c.name.not_in(select(muted_skills.c.name).where(muted_skills.c.scope == _scope))
_listed = select(*skills.c["file", "scope", "name", "description", "body"], _active).where(_visible)
_authors = bindparam("authors", type_=Text)  # one string, since a prepared statement takes no list
_by_one_of_them = func.replace(_authors, literal("<") + facts.c.person + ">", "") != _authors
_own = facts.c.label == literal(str(Label()), Text)
_core = (
    select(facts.c.id, facts.c.key, facts.c.content)
    .where(facts.c.scope == _scope, facts.c.category == "core", _own, _by_one_of_them)
    .order_by(facts.c.id.desc())
    .limit(MAX_BRIEFED)
    .subquery()
)
_holds_more = (
    select(history.c.id).where(history.c.scope == _scope).limit(1).offset(bindparam("loaded")).exists()
    | select(facts.c.id)
    .where(facts.c.scope == _scope, facts.c.category != "core", facts.c.category != OUTDATED)
    .exists()
    | select(files.c.id)
    .where((files.c.scope == _scope) | (files.c.scope == bindparam("shared")), files.c.document)
    .exists()
)
_briefing: CompoundSelect[Any] = union_all(
    select(_core, null()),
    select(*skills.c["id", "name", "description", "scope"]).where(_visible, _active),
    # The id -1 says that there is more, and 0 marks a setting.
    select(literal_column("-1"), null(), null(), null()).where(_holds_more),
    select(literal_column("0"), *chat_settings.c["name", "value"], null()).where(
        chat_settings.c.chat == bindparam("chat")
    ),
)


def add(connection: Connection, skill: Skill) -> None:
    """Add a file's skill, unless it is known: reading the file again must not switch it off."""
    require(lock_names.memory(skill.scope))
    if not connection.scalar(select(skills.c.id).where(skills.c.file == skill.file)):
        connection.execute(skills.insert(), skill._asdict())


def visible(connection: Connection, scope: str, shared: str) -> list[Skill]:
    """The skills that a scope can see: its own before shared ones, and newer before older."""
    rows = connection.execute(
        _listed.order_by(skills.c.scope != _scope, skills.c.id.desc()), {"scope": scope, "shared": shared}
    )
    return list(map(Skill._make, rows))


def activate(connection: Connection, file_id: str) -> None:
    connection.execute(skills.update().where(skills.c.file == file_id).values(active=True))


def mute(connection: Connection, scope: str, name: str, muted: bool) -> None:
    require(lock_names.memory(scope))
    connection.execute(muted_skills.delete().where(muted_skills.c.scope == scope, muted_skills.c.name == name))
    if muted:
        connection.execute(muted_skills.insert().values(scope=scope, name=name))


def briefed(
    connection: Connection, scope: str, shared: str, authors: Collection[str], chat: str, loaded: int
) -> Briefed:
    """All that a system prompt needs, in one query, since every turn asks for it. `loaded` counts its messages."""
    values = {"scope": scope, "shared": shared, "authors": "".join(f"<{author}>" for author in authors), "chat": chat}
    found = sorted(
        rows(connection, _briefing, values | {"loaded": loaded}), key=lambda row: (row[3] == shared, -row[0])
    )
    return Briefed(
        [(key, content) for row, key, content, place in found if row > 0 and place is None],
        [(name, description) for _, name, description, place in found if place is not None],
        {name: value for row, name, value, _ in found if not row},
        any(row[0] < 0 for row in found),
    )
