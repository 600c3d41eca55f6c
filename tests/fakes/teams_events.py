"""What people do on Teams, and its delivery to the bot.

Like Teams, it tries a delivery a few times in quick succession and then drops it. Graph still has it.
"""

import asyncio
import html
import itertools
import json
import re
import time
from datetime import UTC, datetime
from functools import cache

import aiohttp
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from .base import Platform, Said, button
from .teams_graph import Graph

APP, TENANT = "a0000000-0000-4000-8000-00000000000a", "b0000000-0000-4000-8000-00000000000b"
BOT, TEAM, CHANNEL = f"28:{APP}", "19:general@thread.tacv2", "19:ops@thread.tacv2"
BOT_IN_GRAPH = {"application": {"id": APP, "displayName": "Dove", "applicationIdentityType": "bot"}}
GROUP_CHAT = "19:lunch@thread.v2"


@cache
def signing_key():
    return rsa.generate_private_key(65537, 2048)


class TeamsEvents(Platform):
    name = "teams"

    def __init__(self):
        super().__init__()
        self.password, self.access_token = "Abc8Q~client.secret-value_0123456789", "access-1"
        self.names = {user: f"Person {user}" for user in range(10)}
        self.guests, self.files, self.reactions = set(), {}, []
        self.graph, self.attempts = Graph(), 3
        self.removed_from = set()  # chats
        self.answers = []  # to invokes
        self.lost_answers = 0  # how many of the next messages are posted but not confirmed
        self._ids, self._queue = itertools.count(int(time.time() * 1000)), asyncio.Queue()

    async def __aenter__(self):
        await super().__aenter__()
        self.service = f"{self.url}/emea/"
        self.session, self._courier = aiohttp.ClientSession(), asyncio.create_task(self._deliver())
        return self

    async def __aexit__(self, *_):
        self._courier.cancel()
        await asyncio.wait([self._courier])
        await self.session.close()
        await super().__aexit__()

    def config(self):
        urls = {"login_url": self.url, "keys_url": f"{self.url}/keys", "service_url": f"{self.url}/teams"}
        return {"app_id": APP, "tenant_id": TENANT, "app_password": self.password, "graph_url": self.url} | urls

    def user_id(self, user):
        return f"c0000000-0000-4000-8000-{user:012d}"

    def dm(self, user):
        return f"a:1personal-{user}"

    def add_person(self, user, name):
        self.names[user] = name

    def revoke(self):
        self.password, self.access_token = "Abc8Q~renewed.secret-value_0123456789", "access-2"

    def token(self, kid="teams", **changes):
        claims = {"iss": "https://api.botframework.com", "aud": APP, "serviceurl": self.service}
        return jwt.encode(claims | {"exp": time.time() + 3600} | changes, signing_key(), "RS256", {"kid": kid})

    def activity(self, kind, user=1, chat=None, thread=None, **more):
        chat = chat or self.dm(user)
        place = "personal" if chat.startswith("a:") else "channel" if chat == CHANNEL else "groupChat"
        conversation = f"{chat};messageid={thread}" if thread else chat
        return {
            "type": kind,
            "id": str(next(self._ids)),
            "timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0Z"),
            "channelId": "msteams",
            "serviceUrl": self.service,
            "from": self._account(user),
            "recipient": {"id": BOT, "name": "Dove"},
            "conversation": {"id": conversation, "conversationType": place, "tenantId": TENANT}
            | ({"name": "Lunch"} if place == "groupChat" else {}),
            "channelData": {"tenant": {"id": TENANT}} | ({"team": {"id": TEAM}} if place == "channel" else {}),
        } | more

    def say(
        self, text, *, user=1, group=False, thread=None, mention=False, bot=False, file=None, markup=None, chat=None,
        cards=None,
    ):  # fmt: skip
        chat, message_id = chat or (CHANNEL if group else self.dm(user)), str(next(self._ids))
        root = str(thread or message_id) if group else None
        event = self.activity("message", user, chat, root, id=message_id, **written(text, mention, markup))
        if bot:
            event["from"] = {"id": "28:another-bot", "name": "Other"}
        if file:
            self.files[message_id] = file
            kind, content = "application/vnd.microsoft.teams.file.download.info", f"{self.url}/drive/{message_id}"
            event["attachments"].append({"contentType": kind, "name": file.name, "content": {"downloadUrl": content}})
        cards = [{"contentType": kind, "content": card} for kind, card in (cards or {}).items()]
        event["attachments"] += cards
        self._list(chat, root, event, file, cards)
        self.emit(event)
        return Said(message_id, chat, root, event)

    def redeliver(self, said):
        self.emit(said.event)

    def edit(self, said, text):
        words = written(text, bool(said.event["entities"]))
        self.graph.change(self._graph_id(said.chat), said.id, "lastEditedDateTime", graph_markup(words))
        self._change(said, "messageUpdate", "editMessage", **words)

    def delete(self, said):
        self.graph.change(self._graph_id(said.chat), said.id, "deletedDateTime", "")
        self._change(said, "messageDelete", "softDeleteMessage")

    def press(self, post, label, *, user=1):
        value = {"action": {"type": "Action.Execute", "verb": button(post, label)}}
        self.emit(self.activity("invoke", user, post.chat, post.thread, name="adaptiveCard/action", value=value))

    def answer_offer(self, post, action="accept", *, user=1, **changes):
        [card] = post.raw["attachments"]
        target = {"name": card["name"], "uploadUrl": f"{self.url}/drive/{card['name']}", "uniqueId": card["name"]}
        target |= {"contentUrl": "https://acme.sharepoint.com/file", "fileType": "csv"} | changes
        value = {"action": action, "context": card["content"][f"{action}Context"], "uploadInfo": target}
        self.emit(self.activity("invoke", user, name="fileConsent/invoke", value=value, replyToId=post.id))

    def mentioned(self, post):
        return [one["mentioned"]["id"] for one in post.raw.get("entities", ())]

    def emit(self, activity):
        self._queue.put_nowait(activity)

    async def delivered(self):
        await self._queue.join()

    async def post(self, activity, token, attempt=0):
        """The status of the gateway's answer."""
        url = f"{self.gateways[attempt % len(self.gateways)]}/channels/{self.name}"
        headers, timeout = {"Authorization": f"Bearer {token}"}, aiohttp.ClientTimeout(total=15)
        async with self.session.post(url, json=activity, headers=headers, timeout=timeout) as response:
            if response.ok and response.content_type == "application/json":
                self.answers.append(await response.json())
            return response.status

    async def _deliver(self):
        while True:
            activity = await self._queue.get()
            for attempt in range(self.attempts):
                try:
                    if self.gateways and await self.post(activity, self.token(), attempt) < 500:
                        break
                except (aiohttp.ClientError, TimeoutError):
                    pass
                await asyncio.sleep(0.03)
            self._queue.task_done()

    def _change(self, said, kind, event_type, **more):
        data = said.event["channelData"] | {"eventType": event_type}
        self.emit(said.event | {"type": kind, "timestamp": datetime.now(UTC).isoformat(), "channelData": data} | more)

    def _graph_id(self, chat):
        return f"19:{self.user_id(person_in(chat))}_{APP}@unq.gbl.spaces" if chat.startswith("a:") else chat

    def _list(self, chat, root, event, file, cards):
        account = event["from"]
        files = [{"contentType": "reference", "name": file.name, "content": None}] if file else []
        kind, sender = (
            ("user", account["aadObjectId"]) if "aadObjectId" in account else ("application", account["id"][3:])
        )
        self.graph.add(
            self._graph_id(chat),
            event["id"],
            {kind: {"id": sender, "displayName": account["name"]}},
            graph_markup(event),
            root,
            mentions=[{"id": 0, "mentionText": "Dove", "mentioned": BOT_IN_GRAPH} for _ in event["entities"]],
            attachments=files + [one | {"content": json.dumps(one["content"])} for one in cards],
        )

    def _account(self, user):
        return {"id": f"29:1person-{user}", "aadObjectId": self.user_id(user), "name": self.names.get(user, "")}


def written(text, mention, markup=None):
    span = '<span itemtype="http://schema.skype.com/Mention" itemscope="" itemid="0">Dove</span>&nbsp;'
    content = f"<p>{span * mention}{markup or html.escape(text)}</p>"
    return {
        "text": "<at>Dove</at> " * mention + text,
        "attachments": [{"contentType": "text/html", "content": content}],
        "entities": [{"type": "mention", "text": "<at>Dove</at>", "mentioned": {"id": BOT, "name": "Dove"}}] * mention,
    }


def graph_markup(activity):
    return re.sub(r"<span itemtype[^>]*>(.*?)</span>", r'<at id="0">\1</at>', activity["attachments"][0]["content"])


def person_in(chat):
    return int(chat.rpartition("-")[2])
