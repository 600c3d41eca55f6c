"""Finds the passages nearest in meaning to a query, by comparing it with every vector of a scope in memory."""

import threading
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from storage import vector_changes, vectors
from storage.vectors import VectorSet

MIN_SAMPLE, MAX_SAMPLE = 50, 400  # vectors, from which a scope's usual meaning is told
MAX_BYTES = 64 << 20
MAX_VECTOR_SETS = 1000
BLOCK_ROWS = 1024  # converted to floats at once: they fit the CPU's cache, and each block gives up the GIL twice


class _Block(NamedTuple):
    passages: NDArray[np.int64]
    vectors: NDArray[np.int8]
    lengths: NDArray[np.float32]


class _Held(NamedTuple):
    upto: int = 0
    fingerprint: int = 0
    size: int = 0
    blocks: tuple[_Block, ...] = ()
    changes: int | None = None  # the database's count, when this was last known to be right


class Nearest:
    """Caches the vectors last searched. Each search checks them against the database first, so they are never stale."""

    def __init__(self, unrelated: float) -> None:
        """`unrelated` is the cosine of texts that have nothing to do with each other."""
        self._unrelated = unrelated
        self._held: dict[VectorSet, _Held] = {}
        self._lock = threading.Lock()

    def find(
        self,
        connection: Connection,
        vector_sets: Sequence[VectorSet],
        query: bytes,
        limit: int,
        among: Collection[int] | None = None,
    ) -> dict[int, float]:
        """The nearest passages, each with how far it stands out. With `among`, only those passages count."""
        newest = (one for vector_set in vector_sets for one in vectors.newest(connection, vector_set, MAX_SAMPLE))
        sample = [one for one in newest if len(one) == len(query)]
        centred = len(sample) >= MIN_SAMPLE
        cosines = self._cosines(connection, vector_sets, _centred(query, sample) if centred else query, limit, among)
        least = min(cosines.values(), default=0) if centred else self._unrelated
        return {passage: cosine - least for passage, cosine in cosines.items() if cosine > least}

    def _cosines(
        self,
        connection: Connection,
        vector_sets: Sequence[VectorSet],
        query: bytes,
        limit: int,
        among: Collection[int] | None,
    ) -> dict[int, float]:
        if (found := vectors.nearest(connection, vector_sets, query, limit, among)) is not None:
            return found
        wanted = np.frombuffer(query, np.int8).astype(np.float32)
        wanted /= np.linalg.norm(wanted) or 1
        changes = vector_changes.count(connection)  # first, so that the next search notices a change during this one
        held = {vector_set: self._current(connection, vector_set, changes) for vector_set in vector_sets}
        self._keep(held)
        blocks = [block for one in held.values() for block in one.blocks if block.vectors.shape[1] == len(wanted)]
        if not blocks:
            return {}
        # A matrix product would wake BLAS's threads, which then spin on the other cores.
        scores = np.concatenate([np.vecdot(block.vectors.astype(np.float32), wanted) for block in blocks])
        scores /= np.concatenate([block.lengths for block in blocks])
        passages = np.concatenate([block.passages for block in blocks])
        if among is not None:
            counted = np.isin(passages, list(among))
            passages, scores = passages[counted], scores[counted]
        best = np.argpartition(-scores, limit)[:limit] if len(scores) > limit else slice(None)
        return dict(zip(passages[best].tolist(), scores[best].tolist(), strict=True))

    def _current(self, connection: Connection, vector_set: VectorSet, changes: int | None) -> _Held:
        held = self._held.get(vector_set, _Held())
        in_doubt = held.upto and (changes is None or changes != held.changes)
        if in_doubt and vectors.fingerprint(connection, vector_set, held.upto) != held.fingerprint:
            held = _Held()
        for rows in vectors.since(connection, vector_set, held.upto, BLOCK_ROWS):
            ids, own = [row[0] for row in rows], {passage: vector for _, passage, vector in rows if vector}
            blocks = _joined(held.blocks, _block(own)) if own else held.blocks
            held = _Held(ids[-1], held.fingerprint + sum(ids), held.size + sum(map(len, own.values())), blocks)
        return held._replace(changes=changes)

    def _keep(self, used: dict[VectorSet, _Held]) -> None:
        with self._lock:
            others = {vector_set: held for vector_set, held in self._held.items() if vector_set not in used}
            size = sum(held.size for held in (*others.values(), *used.values()))
            while others and (size > MAX_BYTES or len(others) > MAX_VECTOR_SETS):
                size -= others.pop(next(iter(others))).size
            self._held = others | {vector_set: held for vector_set, held in used.items() if held.size}


def _centred(query: bytes, sample: Sequence[bytes]) -> bytes:
    """The query less the scope's usual meaning. Otherwise small talk, which is near to everything, comes first."""
    rows = np.frombuffer(b"".join([query, *sample]), np.int8).reshape(-1, len(query)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1)
    rest = rows[0] - rows[1:].mean(0)
    return bytes((rest * 127 / (np.abs(rest).max() or 1)).round().astype(np.int8).tobytes())


def _block(packed: dict[int, bytes]) -> _Block:
    matrix = np.frombuffer(b"".join(packed.values()), np.int8).reshape(len(packed), -1)
    return _Block(np.array(list(packed)), matrix, np.linalg.norm(matrix.astype(np.float32), axis=1).clip(1))


def _joined(blocks: tuple[_Block, ...], new: _Block) -> tuple[_Block, ...]:
    """Append a block, merging it with the last if both are small, since many small blocks make scoring slow."""
    if blocks and len(blocks[-1].passages) + len(new.passages) <= BLOCK_ROWS:
        parts: list[Any] = [np.concatenate([blocks[-1][at], new[at]]) for at in range(len(new))]
        return *blocks[:-1], _Block(*parts)
    return *blocks, new
