"""Plans the import of facts, notes and skills."""

import asyncio
import hashlib
import textwrap
from functools import partial

from agent.memory.facts import store_fact
from agent.memory.sensitive import sensitive
from agent.memory.tools import MAX_FACT_CHARS
from agent.skill_packages.installing import install
from agent.skill_packages.sources import fetch
from agent.turn import SHARED
from agent.words import fact_key, folded
from gateway.cli.importing.found import Found
from gateway.cli.importing.plan import Plan
from gateway.cli.importing.reading import text_of
from messages.problems import Problem
from messages.secrets import redact
from storage import documents, facts, skill_packages, skills
from storage.facts import Fact
from storage.files import FileStore


async def plan_facts(plan: Plan, found: Found, files: FileStore, person: str) -> None:
    """The plan shows each fact in full, since it will count as the person's own words."""
    known = {fact.key for fact in await files.db.read(facts.newest, person, facts.MAX_FACTS)}
    for file, text in dict.fromkeys(found.facts):
        if what := sensitive("", text):
            plan.left.append(f"A memory in {file}: it looks like it holds {what}.")
            continue
        for piece in textwrap.wrap(text, MAX_FACT_CHARS, replace_whitespace=False):
            if (key := _key_of(piece)) in known:
                plan.present["facts"] += 1
            else:
                known.add(key)
                fact = Fact(person, person, "", key, piece, "core")
                plan.add(f"Fact: {piece}", partial(files.db.write, store_fact, fact))


def _key_of(text: str) -> str:
    """The same text always gets the same key, so a second import finds it."""
    words = " ".join(folded(text).split()[:3])[:30]
    return fact_key(f"{words} {hashlib.sha256(text.encode()).hexdigest()[:6]}")


async def plan_notes(plan: Plan, found: Found, files: FileStore, person: str) -> None:
    stored = {file.name: file.id for file in await files.db.read(documents.newest, [person])}

    async def keep(name: str, data: bytes) -> None:
        await files.put(data, name, scope=person, person=person)
        await files.delete([stored[name]] if name in stored else [])

    for path in found.documents:
        name = f"{plan.origin}-{path.name}"
        try:
            data = redact(await asyncio.to_thread(text_of, path)).encode()
        except Problem as problem:
            plan.left.append(f"Notes: {problem}")
            continue
        if name in stored and await files.read(stored[name]) == data:
            plan.present["notes"] += 1
        elif data.strip():
            plan.add(f"Notes: {name}{', in place of its older copy' * (name in stored)}", partial(keep, name, data))


async def plan_skills(plan: Plan, found: Found, files: FileStore) -> None:
    installed = await files.db.read(skill_packages.installed)
    taken = {one.name for one in await files.db.read(skills.visible, SHARED, SHARED)}
    unwanted: dict[str, list[str]] = {}
    for folder in found.skills:
        try:
            package = await asyncio.to_thread(fetch, str(folder))
        except Problem as problem:
            plan.left.append(f"Skill {folder.name}: {problem}")
            continue
        name = package.skill.name
        if why := found.unwanted_skills.get(name) or found.unwanted_skills.get(folder.name):
            unwanted.setdefault(why, []).append(name)
        elif name in installed and installed[name].digest == package.digest:
            plan.present["skills"] += 1
        elif name in taken:
            plan.left.append(f"Skill {name}: another has that name. To replace it: dovecote skill add {folder}")
        else:
            taken.add(name)
            step = f"Skill {name}, for everyone: {', '.join(sorted(package.files)[:8])}"
            plan.add(step + " and more" * (len(package.files) > 8), partial(install, files, package, str(folder)))
    plan.left += [f"Skills {', '.join(names)}: {why}" for why, names in unwanted.items()]
