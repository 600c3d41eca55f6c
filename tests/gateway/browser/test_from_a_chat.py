"""The browser tools as a person meets them: a message in, approvals, a screenshot out."""

import asyncio
import io
import json
import os
import subprocess
import sys

import psutil
import pytest
from PIL import Image

from agent.address_guard import Guard
from agent.browser.chromium import find_chromium, sandboxed, switches
from agent.proxy import Proxy
from storage import nodes
from tests.agent.browser.site import processes, ref
from tests.fakes import Reply, until
from tests.processes import COMMAND

ON = {"enabled": True, "allowed_domains": ["127.0.0.1"]}
GREEN = (0, 204, 0)  # of the page that thanks for an order


def screenshot(telegram, tmp_path):
    [file] = [file for post in telegram.posts for file in post.files]
    (tmp_path / "screenshot.png").write_bytes(file.data)
    picture = Image.open(io.BytesIO(file.data)).convert("RGB")
    return picture.getpixel((picture.width // 2, picture.height // 2))


async def test_the_first_request_stays_small_with_every_web_tool_on(start, telegram, model):
    await start(telegram, browser=ON, http_request=ON, web_search={"enabled": True, "fetch_enabled": True})
    telegram.say("hello")
    await telegram.reply("re nothing", 30)
    [first] = model.requests
    assert {"browser", "browser_open", "web_fetch", "web_search_tool", "http_request"} <= set(first.tools)
    assert len(json.dumps([first.body["messages"], first.body["tools"]], separators=(",", ":"))) <= 6000


@pytest.mark.browser
@pytest.mark.parametrize("backend", ["native", "agent_browser"])
async def test_a_form_is_sent_once_approved_and_its_screenshot_arrives(start, telegram, model, site, tmp_path, backend):
    def script(request):
        if not (results := request.results):
            return Reply(calls=[("browser_open", {"url": site.url})])
        acts = [
            {"action": "fill", "ref": ref(results[0], "Name"), "text": "Ada Çelik"},
            {"action": "select", "ref": ref(results[0], "Kind"), "text": "s"},
            {"action": "click", "ref": ref(results[0], "Send")},
            {"action": "wait", "text": "Thank you"},
            {"action": "screenshot"},
        ][len(results) - 1 :]
        return Reply(calls=[("browser", acts[0])]) if acts else Reply("ordered")

    model.script = script
    await start(telegram, browser=ON | {"backend": backend})
    telegram.say(f"Order seed at {site.url}")
    for word in ("fill", "select", "click"):
        question = await telegram.reply(f"Action: {word}", 90)
        assert not site.orders
        telegram.press(question, "Approve")
    await telegram.reply("ordered", 90)
    assert site.orders == [{"name": "Ada Çelik", "kind": "s"}] and screenshot(telegram, tmp_path) == GREEN
    last = model.requests[-1]
    assert all(result.startswith("<untrusted-") for result in last.results) and "data:image/" in last.everything


@pytest.mark.browser
@pytest.mark.parametrize("backend", ["native", "agent_browser"])
async def test_a_killed_gateway_leaves_no_browser(make, use, telegram, site, backend):
    bot = await make(telegram, browser=ON | {"backend": backend}).spawn()
    [page] = await use(telegram, ("browser_open", {"url": site.url}), timeout=90)
    [folder] = {
        one.cwd() for one in psutil.Process(bot.process.pid).children() if "agent.child_process" in one.cmdline()
    }
    assert "Order seed" in page and len(processes(folder)) > 3
    await bot.stop()
    await until(lambda: not processes(folder), "the browser to be gone", 60)


@pytest.fixture
async def desktop(tmp_path, site):
    """A screen with Chromium on it. The proxy only keeps that Chromium off the network."""
    reading, writing = os.pipe()
    screen = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1000x700x24", "-nolisten", "tcp", "-noreset"]
    programs, proxy = [subprocess.Popen(screen, pass_fds=[writing])], Proxy(Guard("browser", ("127.0.0.1",)))
    try:
        os.close(writing)
        with open(reading) as told:
            environment = {"DISPLAY": f":{int(told.readline())}", "PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        words = [find_chromium(""), *switches(await proxy.start()), *["--no-sandbox"] * (not sandboxed())]
        words += ["--window-position=0,0", "--window-size=1000,700", "--disable-gpu", f"{site.url}/cookie"]
        programs.append(subprocess.Popen(words, env=environment, stderr=subprocess.DEVNULL))
        await until(lambda: site.requests, "Chromium's first page", 60)
        focus = ["xdotool", "search", "--onlyvisible", "--name", "Chrom", "windowfocus"]
        async with asyncio.timeout(60):
            while (await asyncio.to_thread(subprocess.run, focus, env=environment)).returncode:
                await asyncio.sleep(0.2)
        yield environment, programs
    finally:
        server, *clients = programs
        for client in reversed(clients):
            client.terminate()  # so that it ends its own processes
            await asyncio.to_thread(client.wait)
        server.kill()  # an X server can outlive SIGTERM, and the wait would never end
        server.wait()
        await proxy.close()


@pytest.mark.browser
@pytest.mark.timeout(300)
async def test_a_form_is_sent_on_a_nodes_desktop(start, use, telegram, site, desktop, tmp_path, caplog):
    caplog.set_level("INFO", "gateway.features.nodes")
    environment, programs = desktop
    security = {"tool_policy": {"tools": {"nodes": "allow"}}}
    bot = await start(telegram, browser=ON | {"backend": "computer_use"}, security=security)
    (config := tmp_path / "node.toml").write_text('[security.sandbox]\nbackend = "none"')
    token = await bot.db.write(nodes.add, "desk")
    serve = [*COMMAND, "node", "serve", "--gateway", bot.url, "--allow", "input,screenshot", "--config", str(config)]
    more = {"DOVECOTE_NODE_TOKEN": token, "PYTHONPATH": os.pathsep.join(sys.path)}
    programs.append(subprocess.Popen(serve, env=environment | more))
    await until(lambda: "The node desk is connected" in caplog.text, "the node", 60)

    site.pages["/big"] = """<form method=post action=/order><input name=name value=Nobody style="width: 90%;
    height: 90vh"></form><script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/drawn')))</script>"""
    await use(telegram, ("browser_open", {"url": f"{site.url}/big"}), timeout=90)
    await until(lambda: "/drawn" in site.paths("127.0.0.1"), "the form", 60)
    site.pages["/thanks"] += "<script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/end')))</script>"
    acts = [{"action": "fill", "ref": "400, 400", "text": "Ada; exec ls"}, {"action": "press", "text": "Enter"}]
    acting = asyncio.create_task(use(telegram, *(("browser", act) for act in acts), timeout=90))
    for _ in acts:  # the page is outside content
        [asked] = await until(lambda: [post for post in telegram.posts if post.buttons], "a question", 60)
        telegram.press(asked, "Approve")
        await until(lambda asked=asked: not asked.buttons, "the verdict")
    results = await acting
    assert len(results) == 2 and not any(result.startswith("Error") for result in results), results
    await until(lambda: "/end" in site.paths("127.0.0.1"), "the thanks", 60)
    await use(telegram, ("browser", {"action": "screenshot"}), timeout=90)
    assert site.orders == [{"name": "Ada; exec ls"}] and screenshot(telegram, tmp_path) == GREEN
