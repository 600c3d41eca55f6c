"""Teams' Bot Connector, Microsoft's sign-in and OneDrive, after Microsoft's docs.

Like Teams, it tries a delivery a few times in quick succession and then drops it. Graph still has it.
"""

import asyncio
import base64
import html
import itertools
import json
import re
import time
from datetime import UTC, datetime
from functools import cache

import aiohttp
import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

from .base import Platform, Post, Said, Upload, button, nodes
from .teams_graph import GROUP, Graph

APP, TENANT = "a0000000-0000-4000-8000-00000000000a", "b0000000-0000-4000-8000-00000000000b"
BOT, TEAM, CHANNEL = f"28:{APP}", "19:general@thread.tacv2", "19:ops@thread.tacv2"
BOT_IN_GRAPH = {"application": {"id": APP, "displayName": "Dove", "applicationIdentityType": "bot"}}
GROUP_CHAT = "19:lunch@thread.v2"
MAX_UTF16_BYTES = 100_000
REACTIONS = {"like": "👍", "heart": "❤️", "laugh": "😂", "surprised": "😮", "sad": "😢", "angry": "😠"}
OUTAGES = {
    kind.status_code: kind
    for kind in (web.HTTPPreconditionFailed, web.HTTPTooManyRequests, web.HTTPBadGateway, web.HTTPServiceUnavailable)
}


@cache
def signing_key():
    return rsa.generate_private_key(65537, 2048)


def error(kind, code, **more):
    return kind(text=json.dumps({"error": {"code": code, "message": code}}), content_type="application/json", **more)


class Teams(Platform):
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

    def routes(self, app):
        def add(method, path, answer, collection="conversations"):
            async def handler(request):
                self.calls.append(f"{method} {request.path}")
                if request.headers.get("Authorization") != f"Bearer {self.access_token}":
                    raise error(web.HTTPUnauthorized, "BotNotRegistered")
                _, *ids = request.match_info.values()
                joined = rf"a:1personal-\d+|{TEAM}|{GROUP_CHAT}|{CHANNEL}(;messageid=\d+)?"
                if ids and (ids[0] in self.removed_from or not re.fullmatch(joined, ids[0])):
                    raise error(web.HTTPForbidden, "BotNotInConversationRoster")
                return web.json_response(answer(await request.json() if request.can_read_body else {}, *ids))

            app.router.add_route(method, "/{region}/v3/" + collection + path, handler)

        app.router.add_post("/{tenant}/oauth2/v2.0/token", self._sign_in)
        self.graph.routes(app)
        app.router.add_get("/keys", self._keys)
        app.router.add_route("*", "/drive/{name}", self._drive)
        add("POST", "", self._open)
        add("GET", "/{chat}/pagedmembers", self._members)
        add("GET", "/{team}", lambda _, team: {"id": team, "name": "Kitchen", "aadGroupId": GROUP}, "teams")
        channels = {"conversations": [{"id": CHANNEL, "name": "Ops"}]}
        add("GET", "/{team}/conversations", lambda _, team: channels, "teams")
        add("GET", "/{chat}/members/{user}", lambda _, chat, user: self._member(self._number(user)))
        add("POST", "/{chat}/activities", self._send)
        add("PUT", "/{chat}/activities/{id}", self._update)
        add("DELETE", "/{chat}/activities/{id}", lambda _, chat, post: self.posts.remove(self._own(post)))
        add("PUT", "/{chat}/activities/{id}/reactions/{kind}", self._react)

    async def _sign_in(self, request):
        form = await request.post()
        if (form["client_id"], form["client_secret"]) != (APP, self.password):
            refusal = {"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret. Trace"}
            return web.json_response(refusal, status=401)
        if (request.match_info["tenant"], form["scope"]) == (TENANT, "https://graph.microsoft.com/.default"):
            return web.json_response({"access_token": self.graph.token(), "expires_in": 3599})
        # Another tenant's endpoint gives a token too, which the connector then refuses.
        right = request.match_info["tenant"] == TENANT and form["scope"] == "https://api.botframework.com/.default"
        return web.json_response({"access_token": self.access_token if right else "useless", "expires_in": 3599})

    async def _keys(self, _):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True)
        endorsed = {"teams": ["skype", "msteams"], "webchat": ["webchat", "directline"]}
        return web.json_response({"keys": [key | {"kid": kid, "endorsements": on} for kid, on in endorsed.items()]})

    async def _drive(self, request):
        name = request.match_info["name"]
        if "Authorization" in request.headers:
            self.refused.append("the bot's token was sent to OneDrive")
        if request.method == "GET":
            return web.Response(body=self.files[name].data)
        data = await request.read()
        if request.headers.get("Content-Range") != f"bytes 0-{len(data) - 1}/{len(data)}":
            raise web.HTTPBadRequest
        self.files[name] = Upload(name, data)
        return web.Response(status=201)

    def _number(self, user):
        for number in self.names:
            if user in (self._account(number)["id"], self.user_id(number)):
                return number
        raise error(web.HTTPNotFound, "MemberNotFoundInConversation")

    def _member(self, user):
        return self._account(user) | {"tenantId": TENANT, "userRole": "guest" if user in self.guests else "user"}

    def _members(self, _, chat):
        return {"members": list(map(self._member, [person_in(chat)] if chat.startswith("a:") else self.names))}

    def _open(self, body):
        if body["channelData"]["tenant"]["id"] != TENANT:
            raise error(web.HTTPBadRequest, "BadArgument")
        return {"id": self.dm(self._number(body["members"][0]["id"]))}

    def _own(self, post_id):
        if not (post := self.find(post_id)):
            raise error(web.HTTPNotFound, "ActivityNotFoundInConversation")
        return post

    def _react(self, _, chat, message, kind):
        if (reaction := (message, REACTIONS[kind])) not in self.reactions:
            self.reactions.append(reaction)

    def _send(self, body, conversation):
        if body["type"] == "typing":
            return {}
        chat, _, thread = conversation.partition(";messageid=")
        self._fill(post := Post(str(next(self._ids)), chat, thread or None), body)
        self.posts.append(post)
        self.show(post)
        self.graph.add(self._graph_id(chat), post.id, BOT_IN_GRAPH, body.get("text", ""), post.thread)
        if self.lost_answers:
            self.lost_answers -= 1
            raise web.HTTPInternalServerError
        return {"id": post.id}

    def _update(self, body, _, post_id):
        self._fill(post := self._own(post_id), body)
        post.edits += 1
        self.show(post)
        return {"id": post_id}

    def _fill(self, post, body):
        if outage := self.outage():
            raise error(OUTAGES[outage[0]], "Throttled", headers={"Retry-After": str(outage[1])})
        if mistake := mistake_in(body, post.chat):
            self.refused.append(mistake)
            raise error(web.HTTPBadRequest, "BadArgument")
        everything = list(nodes(body.get("attachments", [])))
        runs = [node["text"] for node in everything if node.get("type") == "TextRun"]
        shown = html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<br>|</blockquote>", "\n", body.get("text", ""))))
        post.text, post.raw = shown or "\n".join(runs), body
        post.buttons = {node["title"]: node["verb"] for node in everything if node.get("type") == "Action.Execute"}
        post.files = [self.files[node["uniqueId"]] for node in everything if "uniqueId" in node]
        for node in everything:
            if node.get("contentUrl", "").startswith("data:"):
                post.files.append(Upload(node["name"], base64.b64decode(node["contentUrl"].partition(",")[2])))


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


def mistake_in(body, chat):
    text, attached = body.get("text", ""), body.get("attachments", [])
    without_pictures = re.sub(r'"data:[^"]*"', "", json.dumps(body, ensure_ascii=False))
    mistakes = {
        "an empty message": not (text or attached),
        "too large": len(without_pictures.encode("utf-16-le")) > MAX_UTF16_BYTES,
        "text with a card, which becomes two messages": text and attached,
        "a mention that the text lacks": any(one["text"] not in text for one in body.get("entities", ())),
        "a file outside a personal chat": not chat.startswith("a:") and "file.consent" in without_pictures,
    }
    return next((name for name, made in mistakes.items() if made), None)
