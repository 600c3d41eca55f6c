"""/memory and /skills: a person sees and changes what is kept, with no model in between."""

import asyncio
from collections.abc import Sequence

from agent.documents.kinds import size_of
from agent.documents.library import Library
from agent.memory.contradictions import restore
from agent.memory.deleting import delete_fact, delete_file
from agent.memory.facts import require_author
from agent.memory.sharing import share
from agent.skills import parse, skill_name, visible_skills
from agent.turn import SHARED, Turn
from agent.words import fact_key
from messages.problems import Problem
from messages.text import escape_markdown, shorten
from storage import documents, facts, skills
from storage.files import StoredFile

PAGE_SIZE = 15


async def memory_command(turn: Turn, words: str, uploads: Sequence[StoredFile], library: Library) -> str:
    verb, rest = _split(words)
    try:
        if verb in ("", "list") or verb.isdecimal():
            return await _overview(turn, int(verb[:6]) or 1 if verb.isdecimal() else 1)
        if verb in ("delete", "forget") and rest:
            return await _delete(turn, rest)
        if verb == "restore" and rest:
            return f"I go by this again: {_brief((await turn.services.db.write(restore, turn, rest)).content)}"
        if verb in ("share", "unshare") and not turn.caller.owner:
            return "Only an owner can change what is shared with everyone."
        if verb == "share" and (rest or uploads):
            return "\n\n".join(
                [await _share(library, file) for file in uploads or [await _named(turn, rest, turn.scopes)]]
            )
        if verb == "unshare" and rest:
            return await _unshare(turn, await _named(turn, rest, [SHARED]))
    except Problem as problem:
        return escape_markdown(str(problem))
    return _memory_usage(turn)


async def skills_command(turn: Turn, words: str, uploads: Sequence[StoredFile], library: Library) -> str:
    verb, rest = _split(words)
    switching = verb in ("on", "off", "delete") and rest
    # A skill is trusted in every turn of its chat, an owner's too.
    if (switching or uploads) and not (turn.direct or turn.caller.owner):
        return "In a group, only an owner can add, switch or delete skills."
    try:
        if uploads:
            return "\n\n".join([await _add_skill(turn, library, file) for file in uploads])
        if switching and verb == "delete":
            return await _delete_skill(turn, skill_name(rest))
        if switching:
            return await _switch(turn, skill_name(rest), on=verb == "on")
    except Problem as problem:
        return escape_markdown(str(problem))
    lines: dict[str, str] = {}
    for skill in sorted(await visible_skills(turn), key=lambda skill: not skill.active):
        state = ("on" if skill.active else "off") + (", shared" if skill.scope == SHARED else "")
        lines.setdefault(skill.name, f"- `{skill.name}` ({state}): {_brief(skill.description)}")
    command = f"{turn.capabilities.command_prefix}skills"
    usage = (
        f"Send a SKILL.md with `{command} add` to add one. `{command} on NAME` and `{command} off NAME` switch one, "
        f"and `{command} delete NAME` deletes it."
    )
    return "\n".join(lines.values() or ["There are no skills here."]) + f"\n\n{usage}"


async def _overview(turn: Turn, page: int) -> str:
    db, first = turn.services.db, (page - 1) * PAGE_SIZE
    known = await db.read(facts.newest, turn.scope, PAGE_SIZE + 1, first)
    kept = (await db.read(documents.newest, [turn.scope], first + PAGE_SIZE + 1))[first:]
    shared = (await db.read(documents.newest, [SHARED], first + PAGE_SIZE + 1))[first:]
    known = [fact for fact in known if turn.may_read(fact.label)]
    kept = [file for file in kept if turn.may_read(file.label)]
    sections = {
        "Facts": [f"- {_brief(fact.key)} ({_brief(fact.category)}): {_brief(fact.content)}" for fact in known],
        "Files": [_file_line(file) for file in kept],
        "Shared with everyone": [_file_line(file) for file in shared],
    }
    parts = ["\n".join([f"**{title}**", *lines[:PAGE_SIZE]]) for title, lines in sections.items() if lines]
    if any(len(lines) > PAGE_SIZE for lines in sections.values()):
        parts.append(f"`{turn.capabilities.command_prefix}memory {page + 1}` shows more.")
    return "\n\n".join([*(parts or ["No facts or files are kept here."]), _memory_usage(turn)])


def _memory_usage(turn: Turn) -> str:
    command = f"{turn.capabilities.command_prefix}memory"
    usage = (
        f"`{command} delete NAME` deletes a fact or a file, and `{command} restore NAME` brings back an outdated fact."
    )
    sharing = f" `{command} share NAME` publishes a file to everyone, and `{command} unshare NAME` takes it back."
    return usage + sharing if turn.caller.owner else usage


async def _delete(turn: Turn, name: str) -> str:
    if fact := await turn.services.db.read(require_author, turn, fact_key(name)):
        turn.last_writes.append(await delete_fact(turn.services.db, fact, turn.id))
        return f"Forgot {_brief(name)}."
    file = await _named(turn, name, turn.scopes)
    if not turn.caller.owner and (file.scope == SHARED or (not turn.direct and file.person != turn.caller.person)):
        raise Problem(f"{file.name} is somebody else's. Ask an owner to delete it.")
    _refuse_from_folder(file)
    turn.last_writes.append(await delete_file(turn.services.files, file, turn.id))
    return f"Deleted {_brief(file.name)}."


async def _share(library: Library, file: StoredFile) -> str:
    try:
        replaced = await share(library, file)
    except Problem as problem:
        return escape_markdown(f"Not shared. {problem}")
    return f"Everyone can now find {_brief(file.name)}." + (" It replaces the older version." if replaced else "")


async def _unshare(turn: Turn, file: StoredFile) -> str:
    _refuse_from_folder(file)
    await turn.services.db.write(documents.move, file.id, file.person)
    return f"{_brief(file.name)} is no longer shared. Whoever sent it still has it in their direct chat."


def _refuse_from_folder(file: StoredFile) -> None:
    if file.person == SHARED:
        raise Problem(f"{file.name} is published from the shared folder. Remove it there.")


async def _named(turn: Turn, name: str, scopes: Sequence[str]) -> StoredFile:
    """Find a file by id or name. Of several with that name, it is the newest in the first scope that has any."""
    for scope in scopes:
        for file in await turn.services.db.read(documents.newest, [scope]):
            if name.casefold() in (file.id, file.name.casefold()) and turn.may_read(file.label):
                return file
    raise Problem(
        f"Nothing here is called {shorten(name, 80)}. {turn.capabilities.command_prefix}memory shows the names."
    )


async def _add_skill(turn: Turn, library: Library, file: StoredFile) -> str:
    text = await library.read(file)
    skill = await asyncio.to_thread(parse, file, text)
    await turn.services.db.write(skills.add, skill)
    return await _switch(turn, skill.name, on=True)


async def _delete_skill(turn: Turn, name: str) -> str:
    if not (own := [one.file for one in await visible_skills(turn) if (one.name, one.scope) == (name, turn.scope)]):
        raise Problem(f"This chat has no skill of its own called {shorten(name, 80)}. Switch a shared one off instead.")
    for file_id in own:
        if file := await turn.services.files.find(file_id, [turn.scope]):
            turn.last_writes.append(await delete_file(turn.services.files, file, turn.id))
    return f"Deleted the skill `{name}`."


async def _switch(turn: Turn, name: str, *, on: bool) -> str:
    db = turn.services.db
    versions = [skill for skill in await visible_skills(turn) if skill.name == name]
    if not versions:
        raise Problem(
            f"There is no skill called {shorten(name, 80)}. {turn.capabilities.command_prefix}skills lists them."
        )
    await db.write(skills.mute, turn.scope, name, not on)
    if on and (own := [skill.file for skill in versions if skill.scope == turn.scope]):
        await db.write(skills.activate, own[0])
        await turn.services.files.delete(own[1:])
    return f"The skill `{name}` is {'on' if on else 'off'}."


def _split(words: str) -> tuple[str, str]:
    verb, *rest = words.split(maxsplit=1) or [""]
    return verb.lower(), "".join(rest).strip().strip('`"“”')


def _file_line(file: StoredFile) -> str:
    return f"- {_brief(file.name)}, {size_of(file)}, `{file.id}`"


def _brief(text: str) -> str:
    return escape_markdown(shorten(" ".join(text.split()), 120))
