import io
import re

import pytest
from PIL import Image
from pydantic import ValidationError

from agent.hardware.tools import screenshot, show_screenshot
from gateway.features.nodes.gestures import perform
from messages.address import Address
from messages.problems import Problem
from tests.fakes import until

RED, BLACK = (255, 0, 0), (0, 0, 0)


async def test_with_no_display_it_says_so(make_turn, call):
    with pytest.raises(Problem, match="no display"):
        await call(screenshot, make_turn())
    with pytest.raises(Problem, match="no display"):
        await perform("move", {"x": 1, "y": 1})


async def test_a_display_that_is_not_there_says_so(make_turn, call, monkeypatch):
    monkeypatch.setenv("DISPLAY", "no-such-display")
    with pytest.raises(Problem, match="cannot be read"):
        await call(screenshot, make_turn())


async def test_where_no_file_can_be_sent_only_the_model_sees_it(make_turn):
    turn = make_turn()
    turn.address = Address("webhook", "alerts")
    result = await show_screenshot(b"png", turn, send=True)
    assert result.pictures and "sent" not in result.text and not turn.services.gateway.sent


@pytest.mark.browser
@pytest.mark.parametrize(
    ("view", "size", "red_at"),
    [
        ({}, (800, 600), (51, 41)),
        ({"window": "sales (q3)"}, (300, 120), (0, 0)),
        ({"window": "xmessage", "region": [290, 110, 50, 50]}, (10, 10), (9, 9)),
        ({"region": {"x": 40, "y": 30, "width": 100, "height": 50}}, (100, 50), (10, 10)),
        ({"region": "40, 30, 100, 50"}, (100, 50), (10, 10)),
    ],
)
async def test_the_screen_a_window_or_a_region(desktop, make_turn, call, view, size, red_at):
    turn = make_turn()
    result = await call(screenshot, turn, **view)
    [sent] = turn.services.gateway.sent
    assert result.pictures == (sent.media[0].id,) and result.untrusted
    picture = Image.open(io.BytesIO(await turn.services.files.read(result.pictures[0])))
    assert (picture.size, picture.getpixel(red_at)) == (size, RED)
    assert "window" in view or picture.getpixel((0, 0)) == BLACK


@pytest.mark.browser
async def test_a_wrong_window_or_region_names_the_right_ones(desktop, make_turn, call):
    with pytest.raises(Problem, match=r"open windows are: .*Sales \(Q3\)"):
        await call(screenshot, make_turn(), window="Mail")
    with pytest.raises(Problem, match="800 by 600"):
        await call(screenshot, make_turn(), region=[900, 0, 10, 10])


@pytest.mark.browser
async def test_the_mouse_and_keyboard_reach_a_window(desktop):
    await perform("click", {"x": 650, "y": 450, "button": "right"})
    await perform("scroll", {"direction": "down", "amount": 2})
    await perform("type", {"text": "--a $1"})
    await perform("key", {"keys": "ctrl+l Return"})
    await until(lambda: b"Return" in desktop.read_bytes(), "the last key")
    events = desktop.read_text(errors="replace")
    assert re.findall(r"ButtonPress.*?root:\(650,450\).*?button (\d)", events, re.DOTALL) == ["3", "5", "5"]
    keys = [key for key in re.findall(r"KeyPress.*?keysym \w+, (\w+)", events, re.DOTALL) if key != "Shift_L"]
    assert keys == ["minus", "minus", "a", "space", "dollar", "1", "Control_L", "l", "Return"]


@pytest.mark.browser
async def test_a_key_is_never_taken_for_a_command(desktop):
    with pytest.raises(Problem, match="No such key name 'getmouselocation'"):
        await perform("key", {"keys": "a getmouselocation"})
    with pytest.raises(ValidationError):
        await perform("key", {"keys": "--window 1"})
