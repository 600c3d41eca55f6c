// What the webhooks were sent.

import { get, path } from "./api.js";
import { h } from "./dom.js";
import { clock } from "./format.js";
import { listing, unfolding } from "./listing.js";
import { badge, empty, meta, name, page, pre, tabs } from "./parts.js";

const payload = async (id) => pre(indented((await get(path`api/events/${id}`)).body));

function indented(json) {
  // A long id would be rounded on its way through a number.
  const exact = (_, value, context) => (typeof value === "number" && context ? JSON.rawJSON(context.source) : value);
  try {
    return JSON.stringify(JSON.parse(json, exact), null, 2);
  } catch {
    return json;
  }
}

function draw({ id, hook, at, state, priority, heading }) {
  const summary = [
    h("p.line", { dir: "auto" }, heading || "No text"),
    meta(name(hook), priority !== 0 && `priority ${priority}`, clock(at)),
  ];
  return unfolding(summary, badge(state), () => payload(id));
}

export async function show([hook]) {
  const none = empty(
    "events",
    "No events yet",
    h("code", {}, "dovecote hook add NAME"),
    " makes an address for GitHub, Alertmanager or a script to post to.",
  );
  const [list, { hooks }] = await Promise.all([
    listing("api/events", { query: { hook }, draw, none }),
    get("api/status"),
  ]);
  const choices = { "#/events": "All", ...Object.fromEntries(hooks.map((one) => [path`#/events/${one}`, one])) };
  return page(
    { title: "Webhook events", about: "What each hook was sent, and what became of it." },
    hooks.length > 1 && tabs("Hook", choices, location.hash),
    list,
  );
}
