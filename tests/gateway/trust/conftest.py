import pytest

from gateway.catalog import all_tools
from tests.fakes.composio import Composio
from tests.fakes.mcp_http import RemoteToolbox
from tests.fakes.mcp_server import text
from tests.gateway.trust.world import HOOK_SECRET, MAILBOX, Site, World
from tests.ports import free_port


@pytest.fixture
async def world(make, telegram, model):
    async with Site() as site, RemoteToolbox() as box, Composio() as composio:
        world, loopback = World(telegram, model, site, box), {"enabled": True, "allowed_domains": ["127.0.0.1"]}
        everything = {tool.group: "allow" for tool in all_tools().values() if tool.group}
        world.bot = make(
            telegram,
            security={"tool_policy": {"groups": everything}, "calls_per_minute": 100_000},
            web_search={"enabled": True, "fetch_enabled": True, "provider": "searxng", "api_url": site.url},
            http_request=loopback,
            browser=loopback,
            mcp={"enabled": True, "servers": {"box": {"url": f"{box.url}/mcp", "read_only_tools": ["about"]}}},
            composio=composio.config(),
            mail={"home": MAILBOX | {"port": free_port(), "smtp_port": free_port()}},
            calendars={"home": {"url": f"{site.url}/calendar/", "username": "ada", "password": "x"}},
            agents={"helper": {}},
            channels={
                "webhook": {"ci": {"secret": HOOK_SECRET, "agent": False, "deliver_to": [f"telegram:{telegram.dm(1)}"]}}
            },
        )
        box.toolbox._call = lambda name, arguments: text(site.text)
        (world.bot.workspace / "kept.txt").write_text("kept")
        await world.bot.start()
        yield world
        await world.bot.stop()


# Each source returns the calls and the message's extras that bring the word into the owner's next turn.
