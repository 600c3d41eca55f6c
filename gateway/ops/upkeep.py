"""The gateway's timed work: picking up work whose wake-up was lost, and deleting old rows."""

import asyncio
import logging
import math
import time
from contextlib import suppress

from gateway.approvals import questions as approvals
from gateway.core.parts import Core
from gateway.core.store import Store
from gateway.ops.clock_jumps import ALIVE, JUMP_SECONDS, note_alive, offset
from storage import approvals as questions
from storage import audit, conversations, files, group_titles, inbox, jobs, outbox, overheard, subagents, undo
from storage.clock import begin_expiry
from storage.database import Unavailable
from storage.locking import Holding

log = logging.getLogger(__name__)
SWEEP_SECONDS = 5


async def run_upkeep(core: Core) -> None:
    expired_at = time.monotonic() - 3540  # so that the first expiry runs a minute after the start
    while True:
        try:
            await sweep(core.store)
            if time.monotonic() - expired_at > 3600:
                expired_at = time.monotonic()
                now = await core.store.db.write(begin_expiry)
                await expire(core.store, now - core.config.current.storage.keep_days * 86400)
                await expire_overheard(core.store, core.config.current.storage.overheard_hours)
        except Unavailable:
            pass
        except Exception:
            log.exception("Upkeep failed, and will be tried again")
        await asyncio.sleep(SWEEP_SECONDS)


async def probe_storage(core: Core) -> None:
    """Write to the database regularly, and every second while it fails, so that `/readyz` recovers by itself.

    The same write notices a clock that has gone back, so it is also made at once after a jump.
    """
    logged, probed_at = None, math.inf
    while True:
        if (trouble := core.store.db.trouble) and trouble != logged:
            log.error("Storage is failing, so nothing is acknowledged until it works: %s", trouble)
        elif logged and not trouble:
            log.info("Storage works again")
        logged, now, before = trouble, time.time(), offset()
        with suppress(Unavailable):
            went_back = await core.store.db.write(Holding(note_alive, ALIVE), now, probed_at)
            core.store.db.trouble, probed_at = None, now
            if went_back:
                log.warning("The clock has gone back by about %.0f s", went_back)
                await sweep(core.store, eager=True)
        for _ in range(15):
            await asyncio.sleep(1)
            if core.store.db.trouble or abs(offset() - before) > JUMP_SECONDS:
                break


async def sweep(store: Store, eager: bool = False) -> None:
    for conversation, source, urgent in await store.db.read(inbox.with_work):
        if eager or not store.inbox_consumer.busy(conversation):
            store.inbox_consumer.wake(conversation, source, urgent)
    for address in await store.db.read(outbox.addresses_with_work):
        if eager or not store.outbox_consumer.busy(address):
            store.bus.publish("outbox", address)
    await approvals.expire_overdue(store)


async def expire(store: Store, before: float) -> None:
    for table in (inbox, outbox, audit, questions, jobs, subagents, undo, conversations, group_titles):
        while await store.db.write(table.expire, before):
            pass
    await store.files.delete(await store.db.read(files.expired, before))


async def expire_overheard(store: Store, hours: float) -> None:
    while await store.db.write(overheard.expire, overheard.kept_since(hours)):
        pass
