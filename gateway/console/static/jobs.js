// Reminders, schedules and plans, with their runs.

import { path } from "./api.js";
import { h } from "./dom.js";
import { clock, duration, when } from "./format.js";
import { listing, unfolding } from "./listing.js";
import { badge, empty, meta, name, page, pre, tabs } from "./parts.js";

function rhythm({ cron, every, zone }) {
  if (cron) return [name(cron), ` ${zone}`];
  return every ? `every ${duration(every)}` : "once";
}

function drawRun({ state, started_at, ended_at, steps }) {
  return h(
    "li",
    {},
    meta(badge(state), clock(started_at), ended_at && `took ${duration(ended_at - started_at)}`),
    steps.map(({ task, state, output }) => [
      task && meta(name(task), state),
      output && h("p.as-written", { dir: "auto" }, output),
    ]),
  );
}

function draw({ id, person, to, description, timing, tasks, state, note, next_at, failures }) {
  return unfolding(
    [
      h("h3.line", { dir: "auto" }, description || tasks[0].text),
      (note || failures > 0) && h(failures ? "p.reason" : "p.faint", {}, note || `Failed runs in a row: ${failures}`),
      meta(state === "active" && ["next ", when(next_at)], rhythm(timing), name(to.join(", "))),
    ],
    badge(state),
    async () => [
      tasks.map((task) => [meta(`${task.id} ${task.kind}, with the rights of ${person}`), pre(task.text)]),
      await listing(path`api/jobs/${id}/runs`, {
        draw: drawRun,
        look: "runs",
        none: h("p.faint", {}, "It has not run yet."),
      }),
    ],
  );
}

export async function show([view]) {
  const ended = view === "all";
  const none = empty(
    "jobs",
    "Nothing is scheduled",
    "Ask in any chat: “every weekday at 8, send me the open pull requests”.",
  );
  const beside = tabs("Which jobs", { "#/jobs": "Current", "#/jobs/all": "All" }, ended ? "#/jobs/all" : "#/jobs");
  return page(
    { title: "Jobs", about: "Reminders, schedules and plans. Open one to see its runs.", beside },
    await listing("api/jobs", { query: { ended }, draw, none }),
  );
}
