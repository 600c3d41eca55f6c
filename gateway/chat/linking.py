"""`/link`: joins two accounts into one person, once the second has seen whose code it was given and said yes."""

import time

from sqlalchemy import Connection

from agent.approval import Question
from agent.tool import Parked
from gateway.approvals.pairing import new_code
from gateway.config.settings import Config
from gateway.core.roles import is_owner
from gateway.turns.context import TurnContext
from messages.problems import Problem
from messages.text import escape_markdown, shorten, storable
from storage import accounts, renaming
from storage.accounts import Account

LINK_SECONDS = 600


async def link(context: TurnContext, words: str) -> str:
    """`/link` gives a code that joins two of your accounts into one person, with one memory and budget. Send
    `/link CODE` from the other account within 10 minutes, and say yes when the bot names the first. An owner gets the
    code on the owner's account. `/link off` parts them, and the account that made the code keeps the data."""
    db, account = context.store.db, context.account
    if not context.turn.direct:
        raise Problem("Link accounts in a direct chat with me, where nobody else sees the code.")
    if words.lower() == "off":
        parted = await db.write(accounts.unlink, account.person)
        return f"Your accounts are apart again. `{account.person}` keeps the data." if parted else "None is linked."
    if words:
        return await _redeem(context, words.upper()[:20])
    code, name = new_code(), storable(shorten(" ".join(context.turn.caller.name.split()), 60))
    await db.write(accounts.change, account.account, name=name, link_code=code, link_until=time.time() + LINK_SECONDS)
    return (
        f"From your other account, send me `/link {code}` within 10 minutes. "
        f"If that app has slash commands of its own, `!link {code}` gets past them. "
        "Give the code to nobody: that account gets your memory, your files and your rights."
    )


async def _redeem(context: TurnContext, code: str) -> str:
    """Ask for confirmation, then link. The turn is parked while the question is open, and then runs this again."""
    db, turn = context.store.db, context.turn
    other = await db.read(_holder, context.config, context.account, code)
    key = f"link {turn.id} {other.person}"
    context.dialogue.journal.asked = [key]  # so that the question closes if the turn is stopped
    approval = await context.runtime.approver.ask_about_call(turn, Question(key, _question(other), for_owner=False))
    if approval.decision == "pending":
        raise Parked
    if not approval.approved:
        return "Nothing was linked."
    await db.write(_join, context.config, context.account, code)
    return f"Linked: this account and `{other.account}` are now one person."


def _question(other: Account) -> str:
    who = f"{escape_markdown(other.name)} `{other.account}`".strip()  # anyone can take any name
    return (
        f"Link this account to {who}? Say yes only if that account is your own.\n\n"
        "Whoever uses it will have your memory, files, past chats, jobs and budget, and keeps them if you unlink later."
    )


def _holder(connection: Connection, config: Config, account: Account, code: str) -> Account:
    """The account that made the code. Raises `Problem` unless this one may join it."""
    if not (other := accounts.with_code(connection, code, time.time())):
        raise Problem("That code is wrong or has expired. Get a new one with the same command, on your other account.")
    if other.person == account.person:
        raise Problem("Send the code from your other account.")
    if is_owner(account, config) and not is_owner(other, config):
        # Otherwise anyone could talk an owner into typing a code, and so read the owner's memory.
        raise Problem("This account is an owner's, so get the code here and send it from the other one.")
    return other


def _join(connection: Connection, config: Config, account: Account, code: str) -> None:
    other = _holder(connection, config, account, code)
    accounts.change(connection, other.account, link_code="")
    accounts.change(connection, account.account, timezone=other.timezone, language=other.language, voice=other.voice)
    renaming.join_people(connection, account.person, other.person)
