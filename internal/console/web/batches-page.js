// Batches, with their progress.

import { get, path, post } from "./api.js";
import { ask } from "./dialog.js";
import { html } from "./dom.js";
import { count, moment, plural } from "./format.js";
import { live } from "./live.js";
import { askToReplayFailures } from "./replay.js";
import { statuses } from "./types.js";
import { bar, button, empty, heading, listLink, muted, table } from "./widgets.js";

/** @import {Batch, Visit} from "./types.js" */

const shown = 200;

/** @param {Visit} visit */
export function batchesPage({ signal }) {
  return [heading("Batches"), live(signal, () => get(`batches?limit=${shown}`, signal), (/** @type {{batches: Batch[]}} */ { batches }) => {
    if (!batches.length) return empty("No batches yet", "Name one when you upload, or run ", html("code", {}, "docmill submit --batch NAME"), ".");
    return [
      table([["Batch", "short"], ["Progress", "wide"], ["Finished", "number"], ["", "actions"]], batches.map(row)),
      batches.length === shown && muted(`These are the newest ${shown}. Filter the tasks by batch to find an older one.`),
    ];
  })];
}

/** @param {Batch} batch */
function row({ batchId, total, counts, createdAt }) {
  const { succeeded = 0, failed = 0, cancelled = 0 } = counts;
  const finished = succeeded + failed + cancelled;
  return [
    [listLink({ batchId }, batchId), muted(moment(createdAt))],
    [
      bar([["succeeded", succeeded], ["failed", failed], ["cancelled", cancelled]], total, `${count(finished)} of ${count(total)} finished`),
      html("div", { class: "legend" }, statuses.map((status) => !!counts[status] &&
        html("span", { "data-tone": status }, listLink({ batchId, status }, `${count(counts[status])} ${status}`)))),
    ],
    [html("strong", {}, `${Math.floor((100 * finished) / total)}%`), muted(`${count(finished)} of ${count(total)}`)],
    [
      failed > 0 && button("Replay failures", () => askToReplayFailures(failed, { batchId }), { key: `replay-${batchId}` }),
      finished < total && button("Cancel", () => askToCancel(batchId, total - finished), { key: `cancel-${batchId}` }),
    ],
  ];
}

/** @param {string} batchId @param {number} unfinished */
function askToCancel(batchId, unfinished) {
  const note = muted(`This cancels its ${plural(unfinished, "unfinished task")}. Finished ones keep their outputs.`);
  ask(`Cancel the batch ${batchId}`, note, "Cancel the batch", async ({ signal, report }) => {
    let cancelled = 0;
    for (let more = true; more && !signal.aborted; ) {
      report(`Cancelled ${count(cancelled)} so far…`);
      /** @type {{count: number, more: boolean}} */
      const tally = await post(path`batches/${batchId}/cancel`);
      cancelled += tally.count;
      more = tally.more;
    }
    return `Cancelled ${plural(cancelled, "task")}.`;
  });
}
