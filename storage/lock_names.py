"""The locks that writes share, and what each covers. A note that is read and then changed is locked by its key."""

from messages.address import Address

STOP_LINE = "stop "
BUDGET = "budget"  # from reading what everybody has spent until reserving more
PAIRING = "pairing"  # from counting strangers' requests until adding one
CONFIGURED_JOBS = "configured jobs"
OAUTH = "oauth"


def conversation(name: str) -> str:
    """Its turns and their questions. If it is an address, also its outbox and its row in `chats`.

    A conversation shares the lock with its stop line, since their ids say which came first.
    """
    return name.removeprefix(STOP_LINE)


def sending(to: Address) -> tuple[str, ...]:
    """A web client catches up on all its conversations from one id, so their rows must commit in the order of ids."""
    return (str(to), "web outbox") if to.channel == "web" else (str(to),)


def arrivals(chat: str) -> str:
    """What arrives in a chat, or is deleted there. Its threads share it, since each reads what was overheard before."""
    return f"arrivals {chat}"


def history(scope: str) -> str:
    """The indexer follows a scope's messages by id, so they must commit in that order."""
    return f"history {scope}"


def memory(scope: str) -> str:
    """Its facts, skills, passages and vectors, and the deletion of a file or a message that has passages."""
    return f"memory {scope}"


def hook(name: str) -> str:
    """Its events, relays, alerts and silence, and the watch on its sender."""
    return f"hook {name}"


def job(number: int) -> str:
    """A job and its runs. It is also the lock of a plain job's conversation."""
    return f"job {number}"


def subagent(number: int) -> str:
    """A sub-agent's row. It is also the lock of its conversation."""
    return f"subagent {number}"


def allowance(what: str, person: str) -> str:
    """Held from counting what a person has of something, such as `jobs` or `backlog`, until adding to it."""
    return f"{what} of {person}"
