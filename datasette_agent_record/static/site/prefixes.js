// From a prefix to the session, subagent or task that it names, as the server's SQL does it.

import { RequestError } from "../shared/errors.js";
import { plural } from "../shared/format.js";
import { contents, file } from "./files.js";

const MOST_CANDIDATES = 50;
/** Two pieces of the list hold any whole id, and enough names to show that a prefix is ambiguous. */
const MOST_PIECES = 2;

/** @typedef {{id: string, root: string, task: string | null, at: string, title: string, file: string}} Name */

/** @param {string} start @returns {Promise<Name[]>} */
async function namesStartingWith(start) {
  const { names } = await contents();
  const first = Math.max(
    names.findLastIndex(([key]) => key < start),
    0,
  );
  const pieces = names
    .slice(first, first + MOST_PIECES)
    .filter(([key], index) => !index || key.startsWith(start));
  return (await Promise.all(pieces.map(([, name]) => file(name))))
    .flat()
    .filter(([key]) => key.startsWith(start))
    .map(([, id, root, task, at, title, file]) => ({ id, root, task, at, title, file }));
}

/** @param {string | null} prefix @returns {Promise<Name>} */
export async function resolveSession(prefix) {
  const typed = prefix?.trim() ?? "";
  const fix = "Choose a session on the overview.";
  if (!typed) throw new RequestError({ code: "no_prefix", cause: "No session was named.", fix });
  const lower = typed.toLowerCase();
  const found = new Map();
  for (const bare of new Set([lower, lower.replace(/^session_/, "") || lower])) {
    const spellings = [{ start: bare, subagentsOnly: false }];
    if ("agent-".startsWith(bare.slice(0, 6).replace("_", "-")))
      spellings.push({ start: bare.slice(6), subagentsOnly: true });
    for (const { start, subagentsOnly } of spellings) {
      for (const name of await namesStartingWith(start)) {
        if (subagentsOnly && name.id === name.root) continue;
        const isWhole = [start, `${start}@${name.root.toLowerCase()}`].includes(
          name.id.toLowerCase(),
        );
        const distance = Math.min(
          name.id === typed ? 0 : isWhole ? 1 : 2,
          found.get(name.id)?.distance ?? 2,
        );
        found.set(name.id, { ...name, distance });
      }
    }
  }
  if (!found.size) {
    const cause = `No session or subagent on this site starts with '${typed}'.`;
    throw new RequestError({ code: "unknown_prefix", cause, fix });
  }
  return only(
    [...found.values()],
    "ambiguous_prefix",
    `'${typed}' matches several sessions or subagents.`,
  );
}

/**
 * @param {Name} name
 * @param {import("../types.js").TaskSummary[]} tasks
 * @param {string | null} prefix
 * @returns {string}
 */
export function resolveTask(name, tasks, prefix) {
  const isSubagent = name.id !== name.root;
  if (isSubagent && prefix?.trim()) {
    const cause = `${name.id} is a subagent, which is traced in the task that it started in.`;
    const fix = `Leave the task out, or name its session, ${name.root}.`;
    throw new RequestError({ code: "task_with_subagent", cause, fix });
  }
  if (!tasks.length) {
    const cause = `Session ${name.root} has no task on this site.`;
    throw new RequestError({ code: "no_tasks", cause, fix: "Choose another on the overview." });
  }
  const typed = (isSubagent ? name.task : prefix?.trim()) || tasks.at(-1).task;
  const lower = typed.toLowerCase();
  const choices = tasks.map(({ task: id, at, prompt: title }) => {
    return { id, at, title, distance: id === typed ? 0 : id.toLowerCase() === lower ? 1 : 2 };
  });
  const found = choices.filter(({ id }) => id.toLowerCase().startsWith(lower));
  if (!found.length) {
    throw chooser(
      "unknown_task",
      `No task of session ${name.root} starts with '${typed}'.`,
      choices,
    );
  }
  return only(found, "ambiguous_task", `'${typed}' matches ${plural(found.length, "task")}.`).id;
}

/** A whole id beats longer ones. */
function only(found, code, cause) {
  const least = Math.min(...found.map(({ distance }) => distance));
  const nearest = found.filter(({ distance }) => distance === least);
  if (nearest.length > 1) throw chooser(code, cause, nearest);
  return nearest[0];
}

function chooser(code, cause, found) {
  const latest = found.toSorted((one, other) => Date.parse(other.at) - Date.parse(one.at));
  const choices = latest.slice(0, MOST_CANDIDATES);
  return new RequestError({ code, cause, fix: "Give more of the id that you mean.", choices });
}
