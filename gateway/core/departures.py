"""Finds out when a job's creator has left the chat or the groups that admitted them."""

import asyncio
import logging
from dataclasses import replace

from sqlalchemy import Connection

from channels.contract import Channel, KnowsMembers
from channels.errors import ChannelError
from gateway.config.settings import Config
from gateway.core.roles import resolve_role
from messages.address import Address
from messages.inbound import Inbound, Membership
from storage import accounts, jobs
from storage.database import Database

log = logging.getLogger(__name__)
LOOKUP_SECONDS = 10
MAX_JOBS = 1000
REVOKED = "its creator is no longer admitted"  # the note on a job that was paused for this


def pause_jobs(connection: Connection, config: Config, chat: Address, user: str) -> None:
    """Somebody has left this chat. Pause the jobs that they made there, unless something else admits them."""
    account = accounts.get(connection, f"{chat.channel}:{user}")
    for job in jobs.required(jobs.newest(connection, most=MAX_JOBS, person=account.person, state="active")):
        made = job.origin.message
        here = made.person == account.account and chat.chat in (made.address.chat, made.parent)
        if here and not _admitted(connection, config, made, Membership(False, made.sender.groups)):
            jobs.change(connection, job.id, state="paused", note=REVOKED)


async def has_left(db: Database, config: Config, channel: Channel, made: Inbound) -> bool:
    """Ask the platform whether a job's creator has left, since not every departure is announced.

    No answer counts as no.
    """
    if not isinstance(channel, KnowsMembers) or await db.read(_admitted, config, made, Membership(False)):
        return False
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):
            membership = await channel.membership(made)
    except (ChannelError, TimeoutError) as error:
        log.warning("Could not check whether %s is still in %s: %s", made.person, made.address.room, error)
        return False
    return not await db.read(_admitted, config, made, membership)


def _admitted(connection: Connection, config: Config, made: Inbound, membership: Membership) -> bool:
    now = replace(made, sender=replace(made.sender, groups=membership.groups))
    if not membership.in_chat:
        now = replace(now, address=Address(made.address.channel), parent="")
    return resolve_role(connection, config, now)[1] is not None
