// All about one task.

import { get, path, post, Problem } from "./api.js";
import { ask } from "./dialog.js";
import { html } from "./dom.js";
import { count, duration, fileName, moment, plural } from "./format.js";
import { live, refresh } from "./live.js";
import { outputsCard } from "./outputs.js";
import { askToReplay } from "./replay.js";
import { stagesCard, timelineCard } from "./timeline.js";
import { isFinal } from "./types.js";
import { badge, bar, button, card, empty, heading, listLink, muted, toast } from "./widgets.js";

/** @import {Fault, Task, Visit} from "./types.js" */

const warningsShown = 20;

/** @param {Visit} visit */
export function taskPage({ id, signal }) {
  /** @returns {Promise<Task | null>} */
  const load = () => get(path`tasks/${id}`, signal).catch((error) => {
    if (error instanceof Problem && error.code === "not_found") return null;
    throw error;
  });
  // A run's outputs never change, so they are fetched once however often the page is drawn.
  let outputs = { run: 0, card: html("section") };
  return live(signal, load, (task) => {
    if (!task) return notFound(id);
    if (task.outputs.length && outputs.run !== task.run) outputs = { run: task.run, card: outputsCard(task, signal) };
    return [
      heading(fileName(task), badge(task.status), actions(task)),
      task.error && notice(task.status, task.error),
      task.callback?.error && notice("retrying", task.callback.error),
      html("div", { class: "columns" },
        html("div", { class: "stack" }, task.outputs.length ? outputs.card : noOutputs(task), warnings(task), timelineCard(task)),
        html("div", { class: "stack" }, facts(task), stagesCard(task))),
    ];
  });
}

/** @param {string} id */
function notFound(id) {
  return [heading("No such task"), empty(`No task has the id ${id}`, "Look for ", listLink({ docId: id }, "a document"), " or ",
    listLink({ batchId: id }, "a batch"), " with this id, or among the ", html("a", { href: "#/rejects" }, "rejected records"), ".")];
}

/** @param {Task} task */
function actions(task) {
  if (!isFinal(task.status)) {
    return button("Cancel", () => ask("Cancel this task", muted("Its work stops. You can replay it later."), "Cancel the task", async () => {
      await post(path`tasks/${task.taskId}/cancel`);
      return "The task is cancelled.";
    }));
  }
  return [
    task.callback && button("Repeat the callback", async () => {
      await post(path`tasks/${task.taskId}/callback`);
      toast("The callback is queued again.");
      refresh();
    }),
    button("Replay", () => askToReplay(task), { kind: task.status === "succeeded" ? undefined : "primary" }),
  ];
}

/** @param {string} tone @param {Fault} fault */
function notice(tone, { code, message, page }) {
  return html("div", { class: "notice", "data-tone": tone }, html("code", {}, code, !!page && ` · page ${page}`), html("div", {}, message));
}

/** @param {Task} task */
function warnings({ warnings }) {
  return warnings.length > 0 && card(plural(warnings.length, "warning"), html("div", { class: "stack" },
    warnings.slice(0, warningsShown).map((warning) => notice("retrying", warning)),
    warnings.length > warningsShown && muted("For the rest, run docmill status --json.")));
}

/** @param {Task} task */
function noOutputs({ status, progress }) {
  if (isFinal(status)) return null;
  const pages = progress ? `${count(progress.done)} of ${plural(progress.total, "page")} done` : `The task is ${status}. Its outputs will show here.`;
  return card("Outputs", progress && bar([["running", progress.done]], progress.total, pages), muted(pages));
}

/** @param {Task} task */
function facts(task) {
  /** @type {[string, import("./dom.js").Child][]} */
  const rows = [
    ["Task id", html("code", {}, task.taskId)],
    ["Type", `${task.type}, ${task.priority} priority`],
    ["Source", listLink({ docId: task.docId }, `${task.bucket}/${task.key}`)],
    ["Document id", task.docId !== `${task.bucket}/${task.key}` && task.docId],
    ["Batch", task.batchId && listLink({ batchId: task.batchId }, task.batchId)],
    ["Format", task.document && task.document.mediaType + (task.document.encrypted ? ", encrypted" : "")],
    ["Pages", !!task.document?.pages && count(task.document.pages)],
    ["Run", String(task.run)],
    ["Retries", String(task.retries)],
    ["Accepted", moment(task.createdAt)],
    ["Finished", task.finishedAt && moment(task.finishedAt)],
    ["Took", task.durationMs !== undefined && duration(task.durationMs)],
    ["Callback", task.callback && `${task.callback.status}, ${plural(task.callback.attempts, "attempt")}`],
    ...Object.entries(task.metadata),
  ];
  return card("Details", html("dl", {}, rows.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : []))));
}
