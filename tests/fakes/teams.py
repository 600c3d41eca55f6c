"""Teams' Bot Connector, Microsoft's sign-in and OneDrive, after Microsoft's docs."""

import base64
import html
import json
import re

import jwt
from aiohttp import web

from .base import Post, Upload, nodes
from .teams_events import APP, BOT_IN_GRAPH, CHANNEL, GROUP_CHAT, TEAM, TENANT, TeamsEvents, person_in, signing_key
from .teams_graph import GROUP

MAX_UTF16_BYTES = 100_000
REACTIONS = {"like": "👍", "heart": "❤️", "laugh": "😂", "surprised": "😮", "sad": "😢", "angry": "😠"}
OUTAGES = {
    kind.status_code: kind
    for kind in (web.HTTPPreconditionFailed, web.HTTPTooManyRequests, web.HTTPBadGateway, web.HTTPServiceUnavailable)
}


def error(kind, code, **more):
    return kind(text=json.dumps({"error": {"code": code, "message": code}}), content_type="application/json", **more)


class Teams(TeamsEvents):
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
