"""What a gateway loads to answer one message. Each module costs every start time and memory."""

import asyncio
import ssl
import sys
from pathlib import Path

import pytest

from gateway.cli.main import READS_CERTIFICATES
from storage import migrate
from tests.fakes import marker

OURS = {"agent", "channels", "gateway", "messages", "storage"}
MAX_OWN_MODULES = 460
NOT_YET = {
    *("aiohttp.web", "gateway.routes", "gateway.http.requests", "gateway.console.routes", "prometheus_client"),
    *("frozenlist._frozenlist", "xml", "statistics", "httpx", "html.parser"),
    *("alembic", "dateparser", "jinja2", "jsonschema", "numpy", "PIL", "rich", "tomlkit", "yaml"),
    *("agent.documents.extract", "agent.memory.periods", "agent.memory.sensitive", "agent.models.local.client"),
    *("gateway.features.alerts.intake", "gateway.features.schedules.when"),
    *(f"storage.{name}" for name in migrate.WITHOUT_TABLES),
}
REPORTING = (
    "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from gateway.cli.main import main; main()"
)


@pytest.mark.slow
async def test_a_plain_start_loads_only_what_its_reply_needs(make, telegram):
    bot = make(telegram, security={"sandbox": {"backend": "none"}})  # or a probe's imports would race with the end
    words = ["-c", REPORTING, "run", "--config", bot.file]
    process = await asyncio.create_subprocess_exec(sys.executable, *words, stdout=asyncio.subprocess.PIPE)
    try:
        telegram.say(f"hello {(word := marker())}")
        await telegram.reply(word)
    finally:
        process.terminate()
        said, _ = await process.communicate()
    loaded = set(said.decode().splitlines()[-1].split())
    assert "channels.telegram.channel" in loaded
    assert sorted(loaded & NOT_YET) == []
    assert len([name for name in loaded if name.partition(".")[0] in OURS]) <= MAX_OWN_MODULES


def test_aiohttp_reads_its_certificates_where_the_start_expects():
    assert isinstance(sys.modules[READS_CERTIFICATES]._SSL_CONTEXT_VERIFIED, ssl.SSLContext)


def test_the_modules_that_a_new_database_skips_add_nothing_to_it():
    for name in migrate.WITHOUT_TABLES:
        source = Path(migrate.__file__).with_name(f"{name}.py").read_text()
        assert not [word for word in ("Table(", "Index(", "listens_for") if word in source], name
