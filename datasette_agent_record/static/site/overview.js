// The overview with filters set. No server is there to ask, so this narrows the published index
// as pages/overview.py narrows the record's.

import { clock, inRange } from "./dates.js";
import { contents, file } from "./files.js";
import { resolveSession } from "./prefixes.js";

/** @param {URLSearchParams} query @returns {Promise<import("../types.js").Overview>} */
export async function overview(query) {
  const site = await contents();
  const whole = await file(site.overview);
  const tz = query.get("tz");
  if ([...query].every(([name, value]) => name === "tz" || !value))
    return { ...whole, days: byDay(await file(site.spent), tz) };
  const isInRange = inRange(query);
  const [index, hits] = await Promise.all([file(site.index), search(site, query.get("q"))]);
  const { limits } = index;
  const wanted = new Map(
    Object.keys(index.facets).map((name) => [name, query.getAll(name).filter(Boolean)]),
  );
  const projects = index.facets.project.map(([path]) => path);
  const sessions = await Promise.all(wanted.get("session").map(resolveSession));
  const meant = {
    session: sessions.map(({ root }) => root),
    project: wanted.get("project").flatMap((name) => projectsNamed(name, projects)),
  };
  const found = hits && new Set(hits.map(key));
  const isWanted = (name, value) => (meant[name] ?? wanted.get(name)).includes(value);
  const candidates = [...index.tasks.keys()].filter((place) => {
    const task = index.tasks[place];
    const isFound = !found || found.has(key(task));
    return isFound && isInRange(task.at);
  });

  function narrow(except) {
    let places = candidates;
    for (const [name, values] of Object.entries(index.facets)) {
      if (name === except || !wanted.get(name).length) continue;
      const named = values.filter(([value]) => isWanted(name, value));
      const allowed = new Set(named.flatMap(([, its]) => its));
      places = places.filter((place) => allowed.has(place));
    }
    return places;
  }

  function facet([name, values]) {
    const places = new Set(narrow(name));
    const ranked = values
      .map(([value, its]) => [value, its.filter((place) => places.has(place))])
      .filter(([, its]) => its.length)
      .sort(([, one], [, other]) => other.length - one.length || one[0] - other[0]);
    const listed = ranked
      .map(([value, its]) => ({
        value,
        count: its.length,
        is_chosen: isWanted(name, value),
        label: name === "session" ? index.labels[value] : null,
      }))
      .filter(
        (it, rank) => rank < limits.facet_values || it.is_chosen || query.get("all") === name,
      );
    return [name, { values: listed, count: ranked.length }];
  }

  const tasks = narrow().map((place) => index.tasks[place]);
  const kept = new Set(tasks.map(key));
  const keptHits = (hits ?? []).filter((hit) => kept.has(key(hit)));
  const rows = /^\d+$/.test(query.get("rows"))
    ? Math.min(Number(query.get("rows")), limits.most_rows)
    : limits.rows;
  const priced = tasks.filter((task) => task.cost);
  return {
    ...whole,
    totals: addUp(tasks),
    days: byDay(tasks, tz),
    facets: Object.fromEntries(Object.entries(index.facets).map(facet)),
    recent: tasks.slice(0, rows),
    costliest: priced.sort((one, other) => other.cost - one.cost).slice(0, limits.costliest),
    hits: keptHits.slice(0, rows),
    hit_count: keptHits.length,
  };
}

/** The rule of api/sql/parts/projects.sql. @param {string} given @param {string[]} paths */
function projectsNamed(given, paths) {
  const plain = (path) => path.replaceAll("\\", "/").replace(/\/+$/, "");
  const name = plain(given);
  const fitting = (fits) => paths.filter((path) => fits(plain(path)));
  // A link made on the server has the whole path, where the site has ~ for the home.
  const underHome = fitting((path) => /^~./.test(path) && name.endsWith(path.slice(1)));
  const found = [
    fitting((path) => path === name),
    fitting((path) => path.endsWith(name.replace(/^\/*/, "/"))),
    fitting((path) => path.includes(given.replaceAll("\\", "/"))),
  ].find(({ length }) => length);
  return found ?? underHome.sort((one, other) => other.length - one.length).slice(0, 1);
}

const key = ({ session, task }) => `${session} ${task}`;

function byDay(tasks, tz) {
  const read = clock(tz);
  const days = [...Map.groupBy(tasks, (task) => read(task.at).slice(0, 10))];
  return Object.fromEntries(days.map(([day, its]) => [day, addUp(its)]));
}

/** @param {import("../types.js").TaskSummary[]} tasks @returns {import("../types.js").Totals} */
function addUp(tasks) {
  const sum = (figure) =>
    tasks.reduce((total, task) => (task[figure] === null ? total : total + task[figure]), null);
  return {
    tasks: tasks.length,
    tokens: sum("tokens"),
    tokens_are_floor: tasks.some((task) => task.tokens_are_floor),
    cost: sum("cost"),
    cost_is_floor: tasks.some((task) => task.cost_is_floor),
  };
}

/** The published prompts that hold every word, or null when nothing is searched for. */
async function search(site, text) {
  if (!text?.trim()) return null;
  const words = text.toLowerCase().trim().split(/\s+/);
  const prompts = await file(site.prompts);
  return prompts.flatMap(([at, session, task, excerpt]) => {
    const lower = excerpt.toLowerCase();
    const hit = { at, session, task, excerpt, step_id: null, found_in: "prompt" };
    return words.every((word) => lower.includes(word)) ? hit : [];
  });
}
