"""Deletes all that is stored of a person. It goes by column name, as `storage.renaming` does."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Engine, Table, exists, false, or_, select, union

from messages.address import room_of
from storage import accounts, ignored_mentions, keywords, passages
from storage.chats import chats
from storage.conversations import conversations, in_scope, without_summary
from storage.erasing import Erasure
from storage.facts import facts
from storage.files import Contents, files
from storage.history import history, parse_message
from storage.inbox import UNFINISHED, inbox
from storage.locking import writing
from storage.migrate import all_tables
from storage.overheard import overheard
from storage.phrases import Phrases
from storage.renaming import CHAT_COLUMNS, PERSON_COLUMNS
from storage.schema import UNLABELLED

MENTIONS = ("partner", "decided_by", "asked_in")  # columns that name a person in other people's rows
QUOTED_WORDS, QUOTED_LETTERS = 8, 12  # how much of a message must be repeated for that to count as a copy of it


class Forgotten(NamedTuple):
    accounts: Sequence[str]
    rows: int
    files: int


def accounts_of(connection: Connection, account: str) -> list[str]:
    person = accounts.get(connection, account).person
    return sorted({account, person, *accounts.of_person(connection, person)})


def forget(engine: Engine, contents: Contents, account: str) -> Forgotten:
    with writing(engine) as connection:
        names = accounts_of(connection, account)
        own = conversations.c.scope.in_(names)
        threads = connection.scalars(select(conversations.c.conversation).where(own)).all()
        direct = sorted({*names, *threads, *map(room_of, threads)})
        file_ids = connection.scalars(select(files.c.id).where(_theirs(files, names, direct))).all()
        _leave_posts(connection, names)
        _restart_conversations(connection, names)
        copies, rows = _copies(connection, names, file_ids), 0
        for table in reversed(all_tables().sorted_tables):
            # Group chats keep their read position, or catch-up would fetch the person's messages again.
            theirs = chats.c.address.in_(names) if table is chats else _theirs(table, names, direct)
            rows += connection.execute(table.delete().where(theirs)).rowcount
            for column in (table.c[name] for name in MENTIONS if name in table.c):
                connection.execute(table.update().where(column.in_(names)).values({column.name: ""}))
        rows += ignored_mentions.forget(connection, names)
        copies.survey(connection)
        passages.renew(connection, copies.apply(connection), lambda _: [])  # the next search indexes them again
        begun = False
        while keywords.purge(connection, begun):
            begun = True
        for file_id in file_ids:  # before the commit, so that running it again finishes what a crash left
            contents.delete(file_id)
    return Forgotten(names, rows, len(file_ids))


def scrub(engine: Engine) -> None:
    """Deleted rows linger in SQLite's free pages and in its log. PostgreSQL vacuums by itself."""
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _theirs(table: Table, names: Sequence[str], direct: Sequence[str]) -> ColumnElement[bool]:
    people = (table.c[name].in_(names) for name in PERSON_COLUMNS if name in table.c)
    return or_(false(), *people, *(table.c[name].in_(direct) for name in CHAT_COLUMNS if name in table.c))


def _leave_posts(connection: Connection, names: Sequence[str]) -> None:
    """Unlink the person from what their jobs posted in other people's direct chats.

    Those posts belong to the recipients, so they are kept.
    """
    spoke = history.alias()
    is_direct = exists().where(spoke.c.scope == history.c.scope, spoke.c.person == history.c.scope)
    elsewhere = history.c.person.in_(names), history.c.scope.not_in(names), is_direct
    connection.execute(history.update().where(*elsewhere).values(person="", label=UNLABELLED))


def _copies(connection: Connection, names: Sequence[str], file_ids: Sequence[str]) -> Erasure:
    """An erasure of the person's words from other people's turns in groups: quotes, search results and answers."""
    phrases, scopes, since = Phrases(QUOTED_WORDS, QUOTED_LETTERS), set(), time.time()
    said = select(*history.c["scope", "at", "message"]).where(history.c.person.in_(names), history.c.role == "user")
    for scope, at, message in connection.execute(said.where(history.c.scope.not_in(names))):
        phrases.add(parse_message(message).get("_text", ""))
        scopes.add(scope)
        since = min(since, at)
    remarks = select(*overheard.c["address", "at", "text"]).where(overheard.c.person.in_(names))
    for address, at, text in connection.execute(remarks):
        phrases.add(text)
        scopes.add(room_of(address))
        since = min(since, at)
    for content in connection.scalars(
        select(facts.c.content).where(facts.c.person.in_(names), facts.c.scope.in_(scopes))
    ):
        phrases.add(content)
    places = {place for scope in scopes for place in in_scope(connection, scope)}
    return Erasure(names[0], since, places, phrases=phrases, marks=tuple(file_ids))


def _restart_conversations(connection: Connection, names: Sequence[str]) -> None:
    """Drop the summaries of groups that the person spoke in.

    Raising the epoch keeps a running turn from writing their words back.
    """
    under_way = select(inbox.c.conversation).where(inbox.c.person.in_(names), UNFINISHED)
    spoke_in = union(select(history.c.conversation).where(history.c.person.in_(names)), under_way)
    name, epoch = conversations.c.conversation, conversations.c.epoch + 1
    for conversation, state in connection.execute(select(name, conversations.c.state).where(name.in_(spoke_in))).all():
        kept = without_summary(state)
        connection.execute(conversations.update().where(name == conversation).values(state=kept, epoch=epoch))
