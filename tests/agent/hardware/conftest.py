import asyncio
import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    """No test sees or touches the desktop of whoever runs it."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
async def desktop(no_display, monkeypatch, tmp_path):
    """An 800 by 600 screen with a red window, and a white one whose events are written to the file that is yielded."""
    reading, writing = os.pipe()
    screen = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    programs = [subprocess.Popen(screen, pass_fds=[writing], stderr=subprocess.DEVNULL)]
    try:
        os.close(writing)
        with open(reading) as told:
            monkeypatch.setenv("DISPLAY", f":{int(told.readline())}")
        with (events := tmp_path / "events").open("w") as file:
            report = ["-title", "Sales (Q3)", "-geometry", "300x120+50+40", "-bw", "0", "-bg", "red", "Sales are up"]
            programs.append(subprocess.Popen(["xmessage", *report], stderr=subprocess.DEVNULL))
            programs.append(subprocess.Popen(["xev", "-name", "Events", "-geometry", "200x200+500+300"], stdout=file))
        for title in ("Sales", "Events"):
            waiting = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
            await asyncio.to_thread(subprocess.run, waiting, check=True, capture_output=True, timeout=60)
        yield events
    finally:
        for program in reversed(programs):
            program.kill()  # an X program can outlive SIGTERM, and the wait would never end
            program.wait()
