import itertools
from types import SimpleNamespace

import pytest

from channels.catalog import channel_class

pytest.register_assert_rewrite("channels.testing")
from channels.testing import ChannelContract, eventually  # noqa: E402


class Folders:
    """The people on the other side."""

    name = "spool"

    def __init__(self, folder):
        self.folder, self.ids = folder, itertools.count()

    def config(self):
        return {"folder": self.folder, "poll_seconds": 0.01}

    def user_id(self, user):
        return f"person{user}"

    dm = user_id

    def say(self, text, *, user=1):
        path = self.folder / "in" / self.user_id(user) / f"{next(self.ids):06d}.tmp"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        path.rename(path.with_suffix(".txt"))

    @property
    def posts(self):
        paths = self.folder.glob("out/*/*.md")
        return [SimpleNamespace(id=path.stem, chat=path.parent.name, text=path.read_text("utf-8")) for path in paths]


class TestSpool(ChannelContract):
    has_groups = False

    @pytest.fixture
    def channel_type(self):
        return channel_class("spool")

    @pytest.fixture
    def platform(self, tmp_path):
        return Folders(tmp_path)

    async def test_a_name_that_is_used_again_is_a_new_message(self, platform, host):
        for text in ("first", "second"):
            platform.ids = itertools.count()
            platform.say(text)
            await host.heard(text)
            await eventually(lambda: not list(platform.folder.glob("in/*/*.txt")))
