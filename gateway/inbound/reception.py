"""Takes what a channel has received: messages into the inbox, and button presses to their questions."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from functools import partial

from gateway.approvals import pairing
from gateway.approvals.questions import Approvals
from gateway.core.parts import Core
from gateway.core.roles import is_admitted
from gateway.inbound import admission, choices
from gateway.inbound.extensions import PressHandler, Shorthand
from messages.address import Address
from messages.inbound import Inbound, Press, Sender
from messages.outbound import Outbound
from messages.problems import Problem
from messages.text import escape_markdown
from storage.database import Superseded, Unavailable

log = logging.getLogger(__name__)
HEAD_START_SECONDS = 0.001  # lets new turns call their model before the channel fetches more messages


class Reception:
    def __init__(
        self,
        core: Core,
        approvals: Approvals,
        commands: Mapping[str, str],
        shorthands: Sequence[Shorthand],
        buttons: Mapping[str, PressHandler],
    ) -> None:
        """`commands` holds the help of each chat command, which is empty for one that is not listed."""
        self.core, self._approvals, self.commands = core, approvals, commands
        self._shorthands, self._buttons = shorthands, buttons

    async def receive(self, channel: str, messages: Sequence[Inbound]) -> None:
        if not self.core.store.db.writes_side_by_side:
            await self._admit(channel, messages)
            return
        # In one transaction, each chat would wait for the others' round trips.
        each = (self._admit(channel, some) for some in admission.by_chat(messages))
        for error in filter(None, await asyncio.gather(*each, return_exceptions=True)):
            raise error

    async def _admit(self, channel: str, messages: Sequence[Inbound]) -> None:
        config = self.core.config.current
        likely = admission.likely_entries(config, self.commands, messages)
        admit = partial(admission.admit_all, config, self.commands, messages, shorthands=self._shorthands)
        try:
            pairing_requests = await self.core.store.transact(
                admit, entering=likely, locks=admission.locks_of(messages)
            )
        except (Unavailable, Superseded):
            raise
        except Exception:
            # A bad message that stayed unacknowledged would be redelivered for ever and block its channel.
            if len(messages) > 1:
                for message in messages:
                    await self._admit(channel, [message])
            else:
                log.exception("A message in %s could not be stored", messages[0].address)
                await self.core.store.transact(partial(admission.refuse_unstorable, config, messages[0]))
            return
        for pairing_request in pairing_requests:
            self.core.lifecycle.spawn(self._approvals.ask_an_owner(pairing_request, channel))
        if likely:
            await asyncio.sleep(HEAD_START_SECONDS)

    async def invited(self, chat: Address, by: Sender, may_pair: bool) -> bool:
        if await self.core.store.db.read(is_admitted, self.core.config.current, chat, by):
            return True
        if may_pair and (request := await self.core.store.db.write(pairing.add_request, chat, by)):
            self.core.lifecycle.spawn(self._approvals.ask_an_owner(request, chat.channel))
        return False

    async def press(self, press: Press) -> str:
        try:
            return await self._act_on(press)
        except Problem as problem:
            refusal = str(problem)
        if press.message_id:
            notice = Outbound(press.address, escape_markdown(refusal), reply_to=press.message_id)
            key = f"refused press {press.address.room} {press.message_id}"
            await self.core.store.transact(lambda queues: queues.send(notice, key, press.person, reply=True))
        return refusal

    async def _act_on(self, press: Press) -> str:
        if handle := self._buttons.get(press.value.partition(":")[0]):
            return await handle(self.core, press)
        if not press.value.startswith(choices.PREFIX):
            return await self._approvals.pressed(press)
        await self.core.store.transact(partial(choices.choose, self.core.config.current, press))
        return "Chosen."
