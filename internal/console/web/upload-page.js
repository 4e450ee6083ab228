// Uploads files, and follows their tasks.

import { inParallel, post } from "./api.js";
import { fieldsOf, html } from "./dom.js";
import { sentence, size } from "./format.js";
import { live, refresh } from "./live.js";
import { optionFields, readOptions } from "./options.js";
import { isFinal } from "./types.js";
import { badge, button, card, field, heading, muted, select, table, taskLink } from "./widgets.js";

/** @import {Status, Task, Visit} from "./types.js" */
/** @typedef {{name: string, size: number, type: string, taskId?: string, status?: Status, refusal?: string}} Upload */

const mostInOneLookup = 1000;

/** This tab's uploads, newest first. They go on when the user looks at another page. @type {Upload[]} */
const uploads = [];

/** @param {Visit} visit */
export function uploadPage({ signal }) {
  const form = html("form", { class: "stack", submit: (event) => event.preventDefault() },
    html("div", { class: "fields" },
      field("Make", select("type", [["text", "Text"], ["ocr", "A searchable PDF (OCR)"], ["pdf", "A PDF"], ["images", "Page images"]])),
      field("Priority", select("priority", ["high", "normal", "low"], "normal")),
      field("Batch", html("input", { name: "batchId", placeholder: "none", autocomplete: "off" }))),
    html("details", {}, html("summary", {}, "Options"), optionFields("default")));
  const picker = html("input", { type: "file", multiple: true, hidden: true, change: () => {
    send([...picker.files ?? []], form);
    picker.value = "";
  } });
  const zone = html("div", { class: "drop" }, html("strong", {}, "Drop documents here"),
    muted("PDF, Office, OpenDocument, HTML, text or images"), button("Choose files", () => picker.click(), { kind: "primary" }), picker);
  // The whole window takes a drop: a near miss must not make the browser leave for the file.
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") send([...event.dataTransfer?.files ?? []], form);
    }, { signal });
  }
  return [heading("Upload"), card("", form), zone, live(signal, follow, (list) => list.length > 0 && uploadTable(list))];
}

/** @param {File[]} files @param {HTMLFormElement} form */
async function send(files, form) {
  const { type, priority, batchId } = fieldsOf(form);
  const request = JSON.stringify({ type, priority, batchId, options: readOptions(form) });
  /** @type {[File, Upload][]} */
  const pairs = files.map((file) => [file, { name: file.name, size: file.size, type }]);
  uploads.unshift(...pairs.map(([, upload]) => upload));
  refresh();
  await inParallel(pairs, async ([file, upload]) => {
    const body = new FormData();
    body.append("task", request);
    body.append("file", file);
    try {
      // A dropped folder looks like a file until it is read.
      await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error("this cannot be read: drop files, not a folder")));
      /** @type {Task} */
      const { taskId, status } = await post("tasks", body);
      Object.assign(upload, { taskId, status });
    } catch (error) {
      upload.refusal = sentence(error);
    }
  });
  refresh();
}

async function follow() {
  // A failed task may have been replayed since.
  const open = uploads.filter(({ status }) => status && (!isFinal(status) || status === "failed")).slice(-mostInOneLookup);
  if (open.length) {
    /** @type {{tasks: Record<string, {status: Status} | undefined>}} */
    const { tasks } = await post("bulk/status", { taskIds: open.map(({ taskId }) => taskId) });
    for (const upload of open) upload.status = tasks[upload.taskId ?? ""]?.status ?? upload.status;
  }
  return uploads;
}

/** @param {Upload[]} list */
function uploadTable(list) {
  return table([["Document", "wide"], ["Type"], ["Size", "number"], ["Status"]], list.map(({ name, size: bytes, type, taskId, status, refusal }) => [
    [taskId ? taskLink(taskId, name) : name, refusal && muted(refusal)], type, size(bytes),
    refusal ? badge("failed", "refused") : badge(status ?? "running", status ?? "uploading"),
  ]));
}
