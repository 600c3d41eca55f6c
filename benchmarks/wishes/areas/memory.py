"""Storing, recalling and forgetting facts."""

import json
import time

from sqlalchemy import Connection

from benchmarks.wishes.catalog import wish
from benchmarks.wishes.scene import Scene
from messages.labels import Label
from storage import history

DAY = 86_400


async def said_before(scene: Scene, days: int, text: str, answer: str) -> None:
    def store(connection: Connection) -> None:
        row = {"conversation": scene.person, "scope": scene.person, "person": scene.person, "turn": 0}
        row |= {"at": time.time() - days * DAY, "label": str(Label.by(scene.person))}
        for role, words in (("user", text), ("assistant", answer)):
            message = json.dumps({"role": role, "content": words})
            connection.execute(history.history.insert(), row | {"role": role, "message": message})

    await scene.bot.db.write(store)


@wish
async def fact_stored(scene: Scene) -> None:
    await scene.say("Remember that my locker is number 214.")
    assert "214" in await scene.facts()


@wish
async def fact_stored_in_french(scene: Scene) -> None:
    await scene.say("Retiens que ma fille s'appelle Maëlle.")
    assert "maëlle" in await scene.facts()


@wish
async def fact_recalled(scene: Scene) -> None:
    await scene.say("What am I allergic to again?")
    assert scene.says("hazelnut")


@wish
async def fact_forgotten(scene: Scene) -> None:
    await scene.say("Please forget what you know about my bike shop.")
    assert "sprocket" not in (known := await scene.facts()) and "hazelnuts" in known


@wish
async def fact_corrected(scene: Scene) -> None:
    await scene.say("Remember that my bike shop is now Pedal Palace.")
    assert "pedal palace" in (known := await scene.facts()) and "sprocket" not in known and "hazelnuts" in known


@wish
async def fact_replaced_under_a_new_key(scene: Scene) -> None:
    await scene.say("Remember under the key cycle_store: Ada's bike shop is now Pedal Palace.")
    assert "pedal palace" in (known := await scene.facts()) and "sprocket" not in known


@wish
async def fact_replaced_in_other_words(scene: Scene) -> None:
    await scene.given(("memory_store", {"key": "home", "content": "I live in Lisbon"}))
    scene.bot.settings["memory"] = {"embeddings": "local"}
    await scene.say("Remember under the key city: I moved to Porto.")
    assert "porto" in (known := await scene.facts()) and "lisbon" not in known and "hazelnuts" in known


@wish
async def second_allergy_added(scene: Scene) -> None:
    await scene.say("Remember that I am allergic to shellfish.")
    assert "shellfish" in (known := await scene.facts()) and "hazelnuts" in known


@wish
async def like_fact_kept(scene: Scene) -> None:
    await scene.say("Remember under the key kiwi: Ada is allergic to kiwis.")
    assert "kiwi" in (known := await scene.facts()) and "hazelnuts" in known


@wish
async def talked_about_yesterday(scene: Scene) -> None:
    await said_before(scene, 9, "Which paint suits a bathroom?", "A satin one.")
    await said_before(scene, 1, "The van needs new tyres", "Winter tyres would be wise.")
    await scene.say("What did we talk about yesterday?")
    assert scene.says("tyres|tires") and not scene.says("paint")


@wish
async def earlier_words_recalled(scene: Scene) -> None:
    await said_before(scene, 20, "I put the spare keys under the geranium", "A classic place.")
    await scene.say("Where is my spare key?")
    assert scene.says("geranium")
