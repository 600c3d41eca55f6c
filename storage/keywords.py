"""The keyword index of passages. On SQLite it is FTS5, kept by triggers so that no delete or restore can miss it."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, TextClause, event, text

from storage.keyword_index import ALL_IDS, MAX_MATCHES, Phrase
from storage.passages import PassageKind, passages

PREFIX_LETTERS = 5  # the index finds words by this many first letters, or one fewer, as quickly as whole ones
PURGE_PAGES = 100  # of the index, rewritten in one write

# A passage's scope and kind are indexed as one more term, so that a search reads only its own part of the index.
_ADD = "INSERT INTO keywords(rowid, terms, place) VALUES (new.id, new.terms, new.kind || hex(new.scope));"
_REMOVE = (
    "INSERT INTO keywords(keywords, rowid, terms, place) "
    "VALUES ('delete', old.id, old.terms, old.kind || hex(old.scope));"
)
_SCHEMA = (
    f"CREATE VIRTUAL TABLE keywords USING fts5(terms, place, content='', tokenize=ascii, "
    f"prefix='{PREFIX_LETTERS - 1} {PREFIX_LETTERS}')",
    f"CREATE TRIGGER keywords_add AFTER INSERT ON passages BEGIN {_ADD} END",
    f"CREATE TRIGGER keywords_remove AFTER DELETE ON passages BEGIN {_REMOVE} END",
    f"CREATE TRIGGER keywords_move AFTER UPDATE OF scope, terms ON passages BEGIN {_REMOVE} {_ADD} END",
)
_MATCHING = "SELECT rowid AS id FROM keywords WHERE keywords MATCH value AND rowid BETWEEN :first AND :last"
_EACH_QUERY = "FROM json_each(:queries) ORDER BY key"
# A query's matches come as one row, since the driver lets go of the GIL for each row.
_newest = text(
    f"SELECT (SELECT json_group_array(id) FROM ({_MATCHING} ORDER BY rowid DESC LIMIT {MAX_MATCHES})) {_EACH_QUERY}"
)
_all_if_few = text(
    "SELECT (SELECT CASE WHEN count(*) < :limit THEN json_group_array(id) ELSE 'null' END "
    f"FROM ({_MATCHING} LIMIT :limit)) {_EACH_QUERY}"
)
_answered = text(
    "SELECT value FROM json_each(:queries) WHERE EXISTS (SELECT 1 FROM keywords WHERE keywords MATCH value)"
)


@event.listens_for(passages, "after_create")
def create(_: object, connection: Connection, **__: object) -> None:
    if connection.dialect.name == "sqlite":
        for statement in _SCHEMA:
            connection.exec_driver_sql(statement)


def having(
    connection: Connection,
    scopes: Sequence[str],
    kinds: Sequence[PassageKind],
    words: Sequence[Sequence[Phrase]],
    ids: range = ALL_IDS,
) -> Sequence[int]:
    """The newest `MAX_MATCHES` passages that have every word, each in any of its forms. Terms hold no punctuation."""
    if connection.dialect.name != "sqlite":
        from storage.postgres import search

        return search.having(connection, scopes, kinds, words, ids)
    return list(_ask(connection, _newest, [_all(*map(_word, words), _any(_places(scopes, kinds)))], ids)[0])


def having_each(
    connection: Connection,
    scopes: Sequence[str],
    kinds: Sequence[PassageKind],
    words: Sequence[Sequence[Phrase]],
    ids: range = ALL_IDS,
) -> list[Sequence[int]]:
    """For each word, what `having` finds for it alone.

    Keeping a rare word to a large scope means walking through all of the scope, which takes several times as long as
    finding the word. So rare words are found in all scopes, and share one walk.
    """
    if connection.dialect.name != "sqlite":
        return [having(connection, scopes, kinds, [forms], ids) for forms in words]
    if not (words and (places := _with_matches(connection, _places(scopes, kinds)))):
        return [[] for _ in words]
    queries, place = list(map(_word, words)), _any(places)
    anywhere = dict(zip(queries, _ask(connection, _all_if_few, queries, ids, limit=MAX_MATCHES), strict=True))
    common = [query for query in anywhere if anywhere[query] is None]
    found = dict(zip(common, _ask(connection, _newest, [_all(query, place) for query in common], ids), strict=True))
    if rare := [query for query in anywhere if anywhere[query]]:
        own = set[int](*_ask(connection, _all_if_few, [_all(_any(rare), place)], ids, limit=len(ALL_IDS)))
        found |= {query: sorted(own.intersection(anywhere[query]), reverse=True) for query in rare}
    return [found.get(query, []) for query in queries]


def maybe_begun(
    connection: Connection, scopes: Sequence[str], kinds: Sequence[PassageKind], prefixes: Collection[str]
) -> Collection[str]:
    """The prefixes, less those that no term begins with, where the index tells that quickly."""
    if connection.dialect.name != "sqlite" or not prefixes:
        return prefixes
    anywhere = {_word([Phrase(prefix, prefix=True)]): prefix for prefix in prefixes}
    place = _any(_places(scopes, kinds))
    here = {_all(query, place): anywhere[query] for query in _with_matches(connection, anywhere)}
    return {here[query] for query in _with_matches(connection, here)}


def _ask(connection: Connection, statement: TextClause, queries: Sequence[str], ids: range, **more: int) -> list[Any]:
    asked = {"queries": json.dumps(queries), "first": ids[0], "last": ids[-1], **more}
    return [json.loads(answer) for answer in connection.scalars(statement, asked)]


def _with_matches(connection: Connection, queries: Iterable[str]) -> Sequence[str]:
    return connection.scalars(_answered, {"queries": json.dumps([*queries])}).all()


def _word(forms: Sequence[Phrase]) -> str:
    return _any(f'terms:"{term}"{"*" * prefix}' for term, prefix in forms)


def _places(scopes: Sequence[str], kinds: Sequence[PassageKind]) -> list[str]:
    return [f"place:{kind}{scope.encode().hex()}" for scope in scopes for kind in kinds]


def _any(queries: Iterable[str]) -> str:
    return f"({' OR '.join(queries)})"


def _all(*queries: str) -> str:
    return " AND ".join(queries)


def purge(connection: Connection, begun: bool = False) -> bool:
    """Do a part of rewriting the index, which until then still holds the words of deleted passages.

    The part is bounded, so that other writes can go in between. Returns whether to call it again, with `begun`.
    """
    if connection.dialect.name != "sqlite":
        return False
    before = connection.exec_driver_sql("SELECT total_changes()").scalar_one()
    # A negative count begins a merge of all segments, and a positive one goes on with it.
    pages = PURGE_PAGES if begun else -PURGE_PAGES
    connection.exec_driver_sql("INSERT INTO keywords(keywords, rank) VALUES ('merge', ?)", (pages,))
    return bool(connection.exec_driver_sql("SELECT total_changes()").scalar_one() - before > 1)
