"""Shows a turn while it runs: typing, drafts and status lines. They skip the outbox: losing one costs nothing."""

import asyncio
import logging
import time
from contextlib import ExitStack, suppress
from typing import Self

from channels.contract import Drafts, Types
from channels.errors import ChannelError, RetryAfter
from channels.settings import ChatSettings
from gateway.turns.context import TurnContext
from messages.secrets import redact, unfinished_secret
from storage import inbox, outbox
from storage.database import Unavailable

log = logging.getLogger(__name__)
TYPING_DELAY_SECONDS = 0.25  # a quicker answer shows no typing or draft
DRAFT_REFRESH_SECONDS = 20  # a draft that vanishes by itself is shown again after this
LAST_DRAFT_SECONDS = 1  # how long a shutdown waits for a draft that is being sent
RECAP = "recap"  # the topic on the bus that asks a web chat's running turn for its text so far
DRAFT_CHARACTERS = 8000  # no platform shows more in one message


class Live:
    """Keeps what the model has written so far."""

    streams = False
    paused = False  # the answer is probably complete, so a draft of it would only be a second copy

    def __init__(self, context: TurnContext) -> None:
        self.context = context
        self.kept = self.text = context.dialogue.journal.text
        self.doing = ""
        self._held = ""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.end()

    def add(self, text: str) -> None:
        # What may be the start of a secret is held back until the rest shows whether it is one.
        gap = "\n\n" if self.kept and self.text == self.kept and not self._held else ""
        pending = redact(self._held + gap + text)
        cut = len(pending) - unfinished_secret(pending)
        self._held, self.doing = pending[cut:], ""
        self.grow(pending[:cut])

    def grow(self, text: str) -> None:
        self.text += text

    def restart(self) -> None:
        self.text, self._held = self.kept, ""

    def keep(self) -> None:
        self.grow(self._held)
        self.kept, self._held = self.text, ""

    def status(self, text: str) -> None:
        self.doing = text

    async def end(self) -> None:
        self.keep()


class WebLive(Live):
    streams = True

    async def __aenter__(self) -> Self:
        self._subscription = ExitStack()
        self._subscription.enter_context(self.context.store.bus.subscribed(RECAP, self.recap))
        self.recap(self.context.turn.address.chat)
        return self

    def grow(self, text: str) -> None:
        super().grow(text)
        if text:
            self._publish("delta", text)

    def restart(self) -> None:
        super().restart()
        self._publish("restart", self.text)

    def status(self, text: str) -> None:
        super().status(text)
        self._publish("status", text)

    def recap(self, chat: str) -> None:
        """Repeat all that is written, for a page that has missed the deltas or has those of a run that crashed."""
        if chat == self.context.turn.address.chat:
            self._publish("written", self.text, status=self.doing)

    async def end(self) -> None:
        self._subscription.close()
        self.context.written = self.text
        await super().end()

    def _publish(self, kind: str, text: str, **more: str) -> None:
        turn = self.context.turn
        self.context.store.bus.publish(
            "web", {"type": kind, "text": text, "answers": turn.id, "conversation": turn.address.chat} | more
        )


class ChatLive(Live):
    def __init__(self, context: TurnContext) -> None:
        super().__init__(context)
        self.runner = context.core.channels[context.turn.address.channel]
        self.streams = isinstance(self.runner.settings, ChatSettings) and self.runner.settings.stream
        self._timer = asyncio.get_running_loop().call_later(TYPING_DELAY_SECONDS, self._begin)
        self._typing: asyncio.Task[None] | None = None
        self._drafting: asyncio.Task[None] | None = None
        self._ended = asyncio.Event()

    async def end(self) -> None:
        self._timer.cancel()
        self._ended.set()
        if self._typing:
            self._typing.cancel()
            self._typing = None  # its traceback leads back here, and that cycle would keep the whole turn in memory
        if self._drafting:  # a draft that is being sent must not arrive after the answer
            task = asyncio.current_task()
            cut_off = self.context.core.lifecycle.closing and task and task.cancelling()
            await asyncio.wait([self._drafting], timeout=LAST_DRAFT_SECONDS if cut_off else None)

    def _begin(self) -> None:
        if isinstance(channel := self.runner.channel, Types):
            self._typing = self.context.core.lifecycle.spawn(self._keep_typing(channel))
        if self.streams and isinstance(channel, Drafts):
            self._drafting = self.context.core.lifecycle.spawn(self._keep_drafting(channel))

    async def _keep_typing(self, channel: Types) -> None:
        to = self.context.turn.address
        with suppress(ChannelError):
            while True:
                if shown := self.runner.pacer.try_typing(to):
                    await channel.typing(to)
                await asyncio.sleep(self.runner.channel.capabilities.typing_seconds * 0.9 if shown else 1)

    async def _keep_drafting(self, channel: Drafts) -> None:
        context, to, pacer, shown, shown_at = self.context, self.context.turn.address, self.runner.pacer, "", 0.0
        while not self._ended.is_set():
            view, wait = self._view(), 0.1
            stale = view != shown or (not context.draft and time.monotonic() - shown_at > DRAFT_REFRESH_SECONDS)
            if (
                view
                and stale
                and not self.paused
                and pacer.may_draft(to)
                and await self._may_show()
                and pacer.try_draft(to)
            ):
                shown, shown_at, wait = view, time.monotonic(), self.runner.channel.capabilities.draft_seconds
                try:
                    await self._draft(channel, view)
                except (ChannelError, Unavailable) as error:
                    log.debug("Drafts end for this turn: %s", error)
                    if isinstance(error, RetryAfter):
                        pacer.hold(to, error.seconds)
                    return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), wait)

    def _view(self) -> str:
        """It always looks unfinished, so that a draft which a crash leaves behind is not taken for a second answer."""
        text = self.text[:DRAFT_CHARACTERS].strip()
        if self.doing:
            return f"{text}\n\n_{self.doing}_".strip()
        return text and text + ("\n…" if text.endswith("```") else " …")

    async def _may_show(self) -> bool:
        """Whether a draft can be shown without overtaking a message that is still in the outbox."""
        if self.context.store.db.trouble and not self.context.draft:
            return False  # its id could not be stored, so a crash would leave it in the chat
        with suppress(Unavailable):
            return bool(self.context.draft) or not await self.context.store.db.read(
                outbox.backlog, str(self.context.turn.address)
            )
        return False

    async def _draft(self, channel: Drafts, view: str) -> None:
        context = self.context
        if (draft := await channel.draft(context.entry.message, view, context.draft)) != context.draft:
            context.draft = draft
            await context.store.db.write(inbox.change, context.turn.id, draft=draft)


def showing(context: TurnContext) -> Live:
    if context.turn.capabilities.own_client:
        return WebLive(context)
    return ChatLive(context) if context.turn.address.channel in context.core.channels else Live(context)


async def discard_draft(context: TurnContext) -> None:
    runner = context.core.channels.get(context.turn.address.channel)
    if context.draft and runner and isinstance(runner.channel, Drafts):
        with suppress(ChannelError):
            await runner.channel.discard(context.turn.address, context.draft)
    context.draft = ""
