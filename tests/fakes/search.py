"""Brave Search, SearXNG and DuckDuckGo's HTML page, on one server."""

import re
from html import escape
from urllib.parse import quote

from aiohttp import web

from .base import Server

BRAVE_KEY = "brave-test-key"
FOUND = [(f"Doves & lofts {n}", f"https://example.com/{n}?a=1&b=2", f"About döves, part {n}") for n in range(1, 9)]


class SearchEngines(Server):
    def __init__(self):
        self.queries = []
        self.next_answers = []  # sent in place of results, first to last

    def config(self, provider):
        return {"enabled": True, "provider": provider, "api_url": self.url, "brave_api_key": BRAVE_KEY}

    def routes(self, app):
        @web.middleware
        async def scripted(request, handler):
            self.queries.append(request.query.get("q") or (await request.post())["q"])
            if request.path != "/res/v1/web/search" and re.search(r"(?<!\S)!+\w", self.queries[-1]):
                return web.Response(status=302, headers={"Location": "/elsewhere"})  # a bang
            return self.next_answers.pop(0) if self.next_answers else await handler(request)

        app.middlewares.append(scripted)
        app.router.add_get("/res/v1/web/search", self._brave)
        app.router.add_get("/search", self._searxng)
        app.router.add_post("/html/", self._duckduckgo)

    async def _brave(self, request):
        query, count = request.query["q"], int(request.query.get("count", 20))
        if request.headers.get("X-Subscription-Token") != BRAVE_KEY:
            return web.json_response(
                {"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, status=422
            )
        if len(query) > 400 or len(query.split()) > 50 or not 1 <= count <= 20:
            return web.json_response({"type": "ErrorResponse", "error": {"code": "VALIDATION"}}, status=422)
        results = [{"title": escape(title), "url": url, "description": escape(text)} for title, url, text in FOUND]
        return web.json_response({"type": "search", "web": {"type": "search", "results": results[:count]}})

    async def _searxng(self, request):
        if request.query.get("format") != "json":
            return web.Response(text="<html></html>", content_type="text/html")
        results = [{"title": title, "url": url, "content": text} for title, url, text in FOUND]
        return web.json_response({"results": results, "unresponsive_engines": [["google", "Suspended: CAPTCHA"]]})

    async def _duckduckgo(self, request):
        if len((await request.post())["q"]) > 499:
            return web.Response(status=400)

        def entry(title, url, text, wrapped):
            link = escape(f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=1" if wrapped else url)
            return (
                f'<div class="result web-result"><h2 class="result__title"><a class="result__a" href="{link}">'
                f'{escape(title)}</a></h2><a class="result__url" href="{link}">example.com</a>'
                f'<a class="result__snippet" href="{link}">{text.replace("döves", "<b>döves</b>")}</a></div>'
            )

        listed = [("Buy now", "https://duckduckgo.com/y.js?ad_domain=shop.example", "An advertisement"), *FOUND]
        page = "".join(entry(*one, wrapped=n % 2) for n, one in enumerate(listed))
        return web.Response(text=f"<html><body>{page}</body></html>", content_type="text/html")
