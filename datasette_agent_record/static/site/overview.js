// The overview with filters set. No server is there to ask, so it is made from the published index.

import { clock } from "./dates.js";
import { contents, file } from "./files.js";
import { search } from "./search.js";
import { key, narrowing } from "./tasks.js";

/** @param {URLSearchParams} query @returns {Promise<import("../types.js").Overview>} */
export async function overview(query) {
  const site = await contents();
  const whole = await file(site.overview);
  const tz = query.get("tz");
  if ([...query].every(([name, value]) => name === "tz" || !value))
    return { ...whole, days: byDay(await file(site.spent), tz) };
  const hits = query.get("q")?.trim() ? await search(query.get("q")) : null;
  const { index, tasks, narrow, isWanted } = await narrowing(query, hits && new Set(hits.map(key)));
  const { limits } = index;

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

  const kept = new Set(tasks.map(key));
  const keptHits = (hits ?? []).filter((hit) => kept.has(key(hit)));
  const rows = /^\d+$/.test(query.get("rows"))
    ? Math.min(Number(query.get("rows")), limits.most_rows)
    : limits.rows;
  const charted = hits ? [] : tasks;
  const priced = charted.filter((task) => task.cost);
  return {
    ...whole,
    totals: addUp(tasks),
    days: byDay(charted, tz),
    facets: Object.fromEntries(Object.entries(index.facets).map(facet)),
    recent: tasks.slice(0, rows),
    costliest: priced.sort((one, other) => other.cost - one.cost).slice(0, limits.costliest),
    hits: keptHits.slice(0, rows),
    hit_count: keptHits.length,
    withheld: site.withheld,
  };
}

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
