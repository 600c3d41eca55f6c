"""What a small model is told, so that it picks the right tool and mends its own mistakes."""

import pytest

from tests.fakes import marker

SMALL = {"model": "tiny-3b"}


async def test_only_its_first_mistake_is_sent_back_and_never_a_refusal(start, use, telegram):
    await start(telegram, provider=SMALL)
    wrong = ("settings", {"name": "timezone", "value": "Europe/Lisboa"})
    refused, first, second = await use(telegram, ("shell", {"command": "ls"}), wrong, wrong, user=2)
    assert "Europe/Lisbon" in first
    assert ["function again" in one for one in (refused, first, second)] == [False, True, False]


async def test_words_that_match_no_job_are_answered_with_the_jobs(start, use, telegram):
    await start(telegram)
    calls = ("schedule", {"when": "in 2 hours", "message": "Dentist"}), ("cron_remove", {"id": "dental"})
    assert "1: Dentist" in (await use(telegram, *calls))[1]


async def test_a_job_is_found_by_the_persons_own_form_of_a_word(start, use, telegram, model):
    await start(telegram)
    await use(telegram, ("schedule", {"when": "in 2 hours", "message": "Dentist"}))
    model.uses(("cron_remove", {"id": "dental-reminder"}), then=(done := marker()))
    telegram.say("Drop the dentist one")
    await telegram.reply(done)
    assert model.requests[-1].results[0].startswith("Removed job 1")


@pytest.mark.parametrize(("text", "tip"), [("Remind me to draw a chart", False), ("Postpone my reminder", True)])
async def test_a_reminders_own_text_brings_no_tip(start, telegram, model, text, tip):
    await start(telegram, provider=SMALL)
    telegram.say(f"{text} {(word := marker())}")
    await telegram.reply(word)
    assert "canvas" not in model.requests[0].asked and ("cron_update" in model.requests[0].asked) == tip


async def test_a_small_model_that_copies_an_errors_example_is_stopped_once(start, use, telegram):
    await start(telegram, provider=SMALL)
    example = ("memory_store", {"key": "home_town", "content": "Lives in Leeds"})
    shown, copied, insisted = await use(telegram, ("memory_store", '{"key": "a" + "b"}'), example, example)
    assert "Lives in Leeds" in shown
    assert copied.startswith("Error: That was only the example")
    assert not insisted.startswith("Error")
