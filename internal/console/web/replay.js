// Runs tasks again, one or many, with new options if the user gives any.

import { get, inParallel, path, post, Problem, withQuery } from "./api.js";
import { ask } from "./dialog.js";
import { count, plural } from "./format.js";
import { optionFields, readOptions } from "./options.js";
import { muted } from "./widgets.js";

/** @import {Options, Task, TaskPage} from "./types.js" */

/** Naming the run makes a repeated call harmless. @param {Task} task @param {Options} options */
const replay = (task, options) => post(path`tasks/${task.taskId}/replay`, { run: task.run, options });

/** @param {Task} task */
export function askToReplay(task) {
  const note = task.status === "succeeded" ? "The new run replaces this task's outputs. " : "";
  ask("Replay this task", [muted(`${note}An empty field keeps the task's option.`), optionFields("unchanged")], "Replay", async ({ form }) => {
    await replay(task, readOptions(form));
    return "The task is queued again.";
  });
}

/**
 * Pages run from new to old, so a task that fails again meanwhile is not met twice.
 * @param {number} expected @param {Record<string, string | undefined>} filter @param {(task: Task) => boolean} wanted
 */
export function askToReplayFailures(expected, filter, wanted = () => true) {
  const note = muted("An empty field keeps each task's option. Closing this stops the replays that have not been sent.");
  ask(`Replay ${plural(expected, "failed task")}`, [note, optionFields("unchanged")], "Replay", async ({ form, signal, report }) => {
    const options = readOptions(form);
    let replayed = 0;
    let cursor = "";
    do {
      /** @type {TaskPage} */
      const page = await get(withQuery("tasks", { ...filter, status: "failed", cursor }));
      await inParallel(page.tasks.filter(wanted), async (task) => {
        if (signal.aborted) return;
        try {
          await replay(task, options);
          report(`Replayed ${count(++replayed)} of ${count(expected)}…`);
        } catch (error) {
          if (!(error instanceof Problem && error.code === "not_found")) throw error; // else it was erased meanwhile
        }
      });
      cursor = page.next ?? "";
    } while (cursor && !signal.aborted);
    return `Replayed ${plural(replayed, "task")}.`;
  });
}
