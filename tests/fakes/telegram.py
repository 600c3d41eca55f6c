"""The methods of the Telegram Bot API."""

from __future__ import annotations

import asyncio
import re
from collections import deque
from typing import Any

from aiohttp import web

from .base import Post, Upload, decoded, read_body
from .telegram_events import BOT, GROUP, TOKEN, TelegramEvents
from .telegram_text import Refused, buttons_of, caption_of, text_of

__all__ = ["BOT", "GROUP", "TOKEN", "Telegram"]


class Telegram(TelegramEvents):
    def __init__(self, account: int = BOT["id"]) -> None:
        super().__init__(account)
        self.blocked: set[str] = set()
        self.departed: set[str] = set()  # people who are no longer in the group
        self.reactions: list[tuple[str, str]] = []
        self.admins: list[dict[str, Any]] = []
        self.reads_all = True  # privacy mode is off
        self.webhook: dict[str, Any] = {"url": ""}
        self.requests: deque[tuple[str, dict[str, Any]]] = deque(maxlen=1000)
        self._faults: dict[str, list[web.Response | str]] = {}

    def refuse_next(self, method: str, status: int, description: str, **parameters: Any) -> None:
        more = {"parameters": parameters} if parameters else {}
        self._faults.setdefault(method.lower(), []).append(_error(status, description, **more))

    def answer_next_with_a_page(self, method: str, status: int) -> None:
        """As a proxy in front of Telegram does."""
        self._faults.setdefault(method.lower(), []).append(web.Response(status=status, text="<h1>Sorry</h1>"))

    def lose_next_answer(self, method: str, *, hang: bool = False) -> None:
        """Carry the call out, then drop the connection or leave it open and silent."""
        self._faults.setdefault(method.lower(), []).append("hang" if hang else "drop")

    def add_person(self, user: int, name: str) -> None:
        """As an admin of the group, since those are all whom Telegram lists."""
        self.admins.append(self._person(user) | {"first_name": name})

    def mentioned(self, post: Post) -> list[str]:
        return re.findall(r'<a href="tg://user\?id=(\d+)">', post.raw["text"])

    def asked(self, method: str) -> list[dict[str, Any]]:
        return [args for name, args in self.requests if name == method.lower()]

    def routes(self, app: web.Application) -> None:
        app.router.add_route("*", "/bot{token}/{method}", self._call)
        app.router.add_get("/file/bot{token}/files/{id}", self._download)

    async def _download(self, request: web.Request) -> web.Response:
        return web.Response(body=self._files[request.match_info["id"]].data)

    async def _call(self, request: web.Request) -> web.Response:
        method = request.match_info["method"].lower()
        if request.match_info["token"] != self.token:
            return _error(401, "Unauthorized")
        args, files = await read_body(request)
        self.calls.append(method)
        self.requests.append((method, args))
        fault = self._faults[method].pop(0) if self._faults.get(method) else None
        if isinstance(fault, web.Response):
            return fault
        response = await self._answer(method, args, files)
        if fault == "hang":
            await asyncio.Event().wait()
        if fault == "drop" and request.transport:
            request.transport.abort()
        return response

    async def _answer(self, method: str, args: dict[str, Any], files: dict[str, Upload]) -> web.Response:
        if method == "getupdates" and self.webhook["url"]:
            return _error(409, "Conflict: can't use getUpdates method while webhook is active")
        if method.startswith(("send", "edit")) and method != "sendchataction":
            if outage := self.outage():
                status, wait = outage
                if status == 429:
                    return _error(429, f"Too Many Requests: retry after {wait}", parameters={"retry_after": wait})
                return _error(status, "Bad Gateway")
            if str(args.get("chat_id")) in self.blocked:
                return _error(403, "Forbidden: bot was blocked by the user")
        try:
            result = await self._poll(args) if method == "getupdates" else self._handle(method, args, files)
        except Refused as why:
            if not re.search("not modified|to edit not found", str(why)):  # no sender can know these beforehand
                self.refused.append(f"{method}: {why}")
            return _error(400, f"Bad Request: {why}")
        return _error(404, "Not Found") if result is None else web.json_response({"ok": True, "result": result})

    def _handle(self, method: str, args: dict[str, Any], files: dict[str, Upload]) -> Any:
        match method:
            case "getme":
                return self.me | {"can_join_groups": True, "can_read_all_group_messages": self.reads_all}
            case "getwebhookinfo":
                return self.webhook | {"has_custom_certificate": False, "pending_update_count": len(self._updates)}
            case "setwebhook" | "deletewebhook":
                self.webhook = {"url": args.get("url", "")}
                if decoded(str(args.get("drop_pending_updates", False)).lower()):
                    self._updates.clear()
            case "getfile":
                name = args["file_id"]
                size = len(self._files[name].data)
                return {"file_id": name, "file_unique_id": name, "file_size": size, "file_path": f"files/{name}"}
            case "getchat":
                gifts = (
                    "unlimited_gifts",
                    "limited_gifts",
                    "unique_gifts",
                    "premium_subscription",
                    "gifts_from_channels",
                )
                more = {
                    "accent_color_id": 0,
                    "max_reaction_count": 11,
                    "accepted_gift_types": dict.fromkeys(gifts, False),
                }
                return self._chat(args["chat_id"]) | more
            case "getchatmember":
                user = int(args["user_id"])
                status = "left" if str(user) in self.departed else "member"
                return {"status": status, "user": {"id": user, "is_bot": False, "first_name": "Somebody"}}
            case "getchatadministrators":
                return [{"status": "creator", "is_anonymous": False, "user": user} for user in self.admins]
            case "setmessagereaction":
                message, reactions = str(args["message_id"]), decoded(args["reaction"])  # none takes it back
                self.reactions[:] = [
                    *(one for one in self.reactions if one[0] != message),
                    *((message, reaction["emoji"]) for reaction in reactions),
                ]
            case "getmycommands":
                return []
            case "sendmessagedraft" | "sendrichmessagedraft":
                self.previews.append(text_of(args) if args.get("text") or "rich_message" in args else "")
            case "deletemessage" | "deletemessages":
                gone = [str(one) for one in decoded(args.get("message_ids")) or [args["message_id"]]]
                self.posts[:] = [post for post in self.posts if post.id not in gone]
            case "sendmediagroup":
                return [self._send(method, args | decoded(args["media"])[0], files)]
            case _ if method.startswith("editmessage"):
                return self._edit(args)
            case _ if method.startswith("send") and method != "sendchataction":
                return self._send(method, args, files)
            case _ if method.startswith("get"):
                return None
        return True

    def _send(self, method: str, args: dict[str, Any], files: dict[str, Upload]) -> dict[str, Any]:
        answered = (decoded(args.get("reply_parameters")) or {}).get("message_id") or args.get("reply_to_message_id")
        chat, thread = str(args["chat_id"]), args.get("message_thread_id") or self._topics.get(int(answered or 0))
        if not re.fullmatch(r"-?\d+", chat):
            raise Refused("chat not found")
        if thread and (int(thread) == 1 or int(thread) >= 1000):  # topics are 2-999, message ids start at 1000
            raise Refused("message thread not found")
        post = Post(str(next(self._ids)), chat, str(thread) if thread else None, raw=args, buttons=buttons_of(args))
        post.text, post.files = text_of(args) if method.endswith("message") else caption_of(args), list(files.values())
        for file in post.files:
            file.voice = method == "sendvoice"
        self.posts.append(post)
        self.show(post)
        return self._message(post)

    def _edit(self, args: dict[str, Any]) -> dict[str, Any]:
        if not (post := self.find(args["message_id"])):
            raise Refused("message to edit not found")
        text = text_of(args) if args.keys() & {"text", "rich_message"} else caption_of(args) or post.text
        if all(
            args.get(key) == post.raw.get(key)
            for key in ("text", "rich_message", "caption", "entities", "reply_markup")
        ):
            raise Refused("message is not modified")
        post.text, post.buttons, post.raw = text, buttons_of(args), args
        post.edits += 1
        self.show(post)
        return self._message(post)


def _error(status: int, description: str, **more: Any) -> web.Response:
    return web.json_response({"ok": False, "error_code": status, "description": description} | more, status=status)
