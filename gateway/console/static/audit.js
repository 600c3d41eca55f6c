// Every tool call, whatever the gate decided.

import { path } from "./api.js";
import { h } from "./dom.js";
import { clock } from "./format.js";
import { listing, unfolding } from "./listing.js";
import { badge, empty, meta, name, page, pre } from "./parts.js";

const WORDS = { allow: "allowed", deny: "denied" };

function draw({ at, person, conversation, tool, arguments: given, decision, outcome }) {
  return unfolding(
    [
      h("p.line", {}, h("strong.name", {}, tool), " ", h("span.name.faint", {}, JSON.stringify(given))),
      meta(name(person), clock(at)),
    ],
    badge(decision, WORDS[decision]),
    () => [
      pre(JSON.stringify(given, null, 2)),
      h("p.as-written", {}, h("strong", {}, "Outcome: "), outcome),
      h("p", {}, "In ", h("a", { href: path`#/conversations/in/${conversation}` }, conversation)),
    ],
  );
}

export async function show() {
  const none = empty(
    "audit",
    "No tool has been called",
    "Each call is recorded with its caller, its exact arguments and the verdict.",
  );
  return page(
    { title: "Audit log", about: "Every tool call, allowed or not." },
    await listing("api/audit", { draw, none }),
  );
}
