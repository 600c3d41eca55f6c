"""A post belongs to the chat that it went to."""

import json

import pytest
from sqlalchemy import MetaData, create_engine, select

from messages.address import Address
from storage import accounts, conversations, history, keywords, passages, vectors
from storage.engines import SQLITE_FILE, open_engine, sqlite_engine
from storage.keyword_index import Phrase
from storage.locking import writing
from storage.migrate import upgrade
from storage.passages import Passage

GROUP, MAKER = "telegram:-100", "telegram:1"
# Each chat, the scope that the first format gave its post, what else is known of it, and the scope that it should have.
POSTS = [
    (GROUP, MAKER, ("history", GROUP), GROUP),
    (MAKER, GROUP, ("history", MAKER), MAKER),
    ("slack:D2", MAKER, ("history", "slack:U2"), "slack:U2"),
    ("slack:D2/17.5", MAKER, None, "slack:U2"),
    ("slack:D3", MAKER, ("command", "slack:U3"), "slack:U3"),
    ("slack:C9", MAKER, None, "slack:C9"),
    ("telegram:4", MAKER, None, "slack:U4"),  # an account that is linked
]


def store_in_the_first_format(connection):
    upgrade(connection, "0001")
    (schema := MetaData()).reflect(connection, only=["history", "inbox", "conversations", "accounts", "vectors"])

    def add(name, **row):
        return connection.execute(schema.tables[name].insert(), row).inserted_primary_key[0]

    def say(chat, turn, scope, **message):
        row = {"conversation": chat, "turn": turn, "scope": scope, "person": MAKER, "at": 0}
        return add("history", **row, role=message["role"], message=json.dumps(message))

    add("accounts", account="telegram:4", person="slack:U4")
    add("conversations", conversation="pushover:", scope=MAKER, at=0)
    for turn, (chat, wrong, known, _) in enumerate(POSTS, 1):
        add("conversations", conversation=chat, scope=wrong, at=0)
        if known and known[0] == "history":
            say(chat, 100 + turn, known[1], role="user", content='I typed "_note": true')
        elif known:
            row = {"key": chat, "kind": "command", "conversation": chat, "person": known[1], "urgent": False}
            add("inbox", **row, entry='{"message": {"text": "/help"}}', state="done", created_at=0)
        say(chat, turn, wrong, role="user", content="(Job 1 posted in this chat.)", _note=True)
        post, words = say(chat, turn, wrong, role="assistant", content=f"pay{turn}"), f"pay{turn}"
        passage = add("passages", scope=wrong, kind="chat", message=post, start=0, text=words, terms=words)
        add("vectors", passage=passage, scope=wrong, kind="chat", model="m", vector=b"\1")


def scopes(connection, table):
    return connection.scalars(select(table.c.scope).order_by(*table.primary_key)).all()


@pytest.mark.filterwarnings("ignore:Did not recognize type")
def test_posts_in_the_first_format_move_to_their_chats(tmp_path, new_database):
    url = new_database()
    old = (
        create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        if url
        else sqlite_engine(tmp_path / SQLITE_FILE)
    )
    with writing(old) as connection:
        store_in_the_first_format(connection)
    old.dispose()
    engine, right = open_engine(tmp_path, url), {chat: scope for chat, *_, scope in POSTS}
    with engine.connect() as connection:
        for table in (history.history, conversations.conversations):
            stored = set(connection.execute(select(table.c["conversation", "scope"])))
            assert stored - {("pushover:", "pushover:")} == set(right.items())
        assert scopes(connection, passages.passages) == scopes(connection, vectors.vectors) == list(right.values())
        if not url:  # on PostgreSQL the words are indexed in the passage's own row
            for turn, (_, wrong, _, scope) in enumerate(POSTS, 1):
                assert keywords.having(connection, [scope], ["chat"], [[Phrase(f"pay{turn}")]])
                assert not keywords.having(connection, [wrong], ["chat"], [[Phrase(f"pay{turn}")]])
    engine.dispose()


async def test_a_post_to_an_unknown_chat_becomes_its_persons_when_they_write(db):
    def post_then_write(connection):
        scope = conversations.scope_of(connection, Address("slack", "D2"))
        conversations.claim(connection, "slack:D2", scope)
        history.append(connection, "slack:D2", 1, scope, MAKER, [{"role": "assistant", "content": "pay"}])
        passages.add(connection, scope, "chat", [(history.newest_id(connection, "slack:D2"), Passage(0, "pay", "pay"))])
        conversations.claim(connection, "slack:D2", "slack:U2")
        return scope, scopes(connection, history.history)

    assert await db.write(post_then_write) == ("slack:D2", ["slack:U2"])
    assert await db.read(keywords.having, ["slack:U2"], ["chat"], [[Phrase("pay")]])
    assert await db.read(conversations.scope_of, Address("slack", "D2", "17.5")) == "slack:U2"
    await db.write(accounts.change, "telegram:4", person="slack:U4")
    assert await db.read(conversations.scope_of, Address("telegram", "4")) == "slack:U4"
