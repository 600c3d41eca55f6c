"""Composio's REST API, version 3.1."""

from aiohttp import web

from .base import Server

KEY = "composio-test-key"
VERSION = "20260101_00"
SCHEMA = {"type": "object", "properties": {"to": {"type": "string"}}, "required": ["to"]}
SLUGS = ["GMAIL_SEND_EMAIL", *(f"GMAIL_TOOL_{n:02}" for n in range(60)), "NOTION_ADD_PAGE"]
TOOLS = {
    slug: {
        "slug": slug,
        "description": slug.replace("_", " ").lower(),
        "input_parameters": SCHEMA,
        "version": VERSION,
        "toolkit": {"slug": slug.partition("_")[0].lower()},
    }
    for slug in SLUGS
}


def paged(request, items):
    start = int(request.query.get("cursor", 0))
    end = start + int(request.query.get("limit", 20))
    return web.json_response({"items": items[start:end], "next_cursor": str(end) if end < len(items) else None})


class Composio(Server):
    def __init__(self):
        self.executed, self.links = [], []
        self.auth_configs = {"gmail": ["ac_old", "ac_gmail"]}  # the oldest first
        self.drops_answers = self.times_out = False

    def config(self):
        return {"enabled": True, "api_key": KEY, "entity_id": "team", "api_url": f"{self.url}/api/v3.1"}

    def routes(self, app):
        @web.middleware
        async def authorized(request, handler):
            if request.headers.get("x-api-key") != KEY:
                return web.json_response({"error": {"message": "Invalid API key"}}, status=401)
            return await handler(request)

        app.middlewares.append(authorized)
        app.router.add_get("/api/v3.1/tools", self._tools)
        app.router.add_get("/api/v3.1/tools/{slug}", self._tool)
        app.router.add_post("/api/v3.1/tools/execute/{slug}", self._execute)
        app.router.add_get("/api/v3.1/connected_accounts", self._accounts)
        app.router.add_post("/api/v3.1/connected_accounts/link", self._link)
        app.router.add_route("*", "/api/v3.1/auth_configs", self._auth_configs)

    async def _tools(self, request):
        asked = request.query
        found = [
            tool
            for slug, tool in TOOLS.items()
            if asked.get("toolkit_slug") in (None, tool["toolkit"]["slug"])
            and slug in asked.get("tool_slugs", slug).split(",")
            and asked.get("query", "") in tool["description"]
        ]
        return paged(request, found)

    async def _tool(self, request):
        tool = TOOLS.get(request.match_info["slug"])
        return web.json_response(tool or {"error": {"message": "Tool not found"}}, status=200 if tool else 404)

    async def _execute(self, request):
        slug, order = request.match_info["slug"], await request.json()
        if not slug.startswith("GMAIL"):
            return web.json_response({"error": {"message": "No connected account found"}}, status=400)
        self.executed.append((slug, order))
        if self.drops_answers:
            request.transport.close()
        if self.times_out:
            return web.Response(status=504)
        if "@" not in order["arguments"]["to"]:
            return web.json_response({"successful": False, "data": {}, "error": "Invalid recipient"})
        return web.json_response({"successful": True, "data": {"id": "m1"}, "error": None})

    async def _accounts(self, request):
        own = request.query.get("user_ids") == "team"
        return paged(request, [{"id": "ca_1", "status": "ACTIVE", "toolkit": {"slug": "gmail"}}] if own else [])

    async def _auth_configs(self, request):
        if request.method == "GET":
            found = enumerate(self.auth_configs.get(request.query["toolkit_slug"], ()), 1)
            return paged(request, [{"id": one, "created_at": f"2026-01-0{day}T00:00:00Z"} for day, one in found])
        slug = (await request.json())["toolkit"]["slug"]
        if slug not in ("gmail", "notion"):
            return web.json_response({"error": {"message": "Default auth config not found"}}, status=400)
        self.auth_configs[slug] = [f"ac_{slug}"]
        return web.json_response({"toolkit": {"slug": slug}, "auth_config": {"id": f"ac_{slug}"}}, status=201)

    async def _link(self, request):
        self.links.append(await request.json())
        return web.json_response({"redirect_url": "https://connect.example/lk_1", "link_token": "lk_1"}, status=201)
