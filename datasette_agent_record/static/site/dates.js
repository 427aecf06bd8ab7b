// `since`, `until` and `tz`, read as api/times.py reads them.

import { RequestError } from "../shared/errors.js";
import { clockIn } from "../shared/zone.js";

const ISO_8601 =
  /^(\d{4})(?:-?(\d\d)(?:-?(\d\d)(?:[Tt ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[-+][\d:]+)?)?)?)?$/;
const FIRST_MOMENT = "0001-01-01T00:00:00.000";

function refused(name, text, wanted) {
  const cause = `'${text}' is not a value for ${name}.`;
  return new RequestError({ code: "bad_parameter", cause, fix: `Give ${wanted}.` });
}

/** @param {string | null} tz */
export function clock(tz) {
  try {
    return clockIn(!tz || tz === "Z" ? "UTC" : tz);
  } catch {
    throw refused("tz", tz, "a time zone, such as Europe/Berlin or +02:00");
  }
}

/** @param {URLSearchParams} query @returns {(at: string) => boolean} */
export function inRange(query) {
  const [since, until] = ["since", "until"].map((name) => comparer(query, name));
  return (at) => since(at) >= 0 && until(at) <= 0;
}

/** Whether a time is before (-1), within (0) or after (1) the year, day or minute that is named. */
function comparer(query, name) {
  const text = query.get(name);
  if (!text) return (_at) => 0;
  const [, ...parts] = ISO_8601.exec(text) ?? [];
  const offset = parts.pop();
  const named = parts.map((part, at) => (part ? `${" --T::."[at]}${part}` : "")).join("");
  const start = named.slice(1, FIRST_MOMENT.length + 1);
  const whole = `${start}${FIRST_MOMENT.slice(start.length)}Z`;
  if (!start || new Date(whole).toJSON() !== whole)
    throw refused(name, text, "a date or time, such as 2026-10-11 or 2026-10-11T09:30+02:00");
  const read = clock(offset ?? query.get("tz"));
  return (at) => {
    const local = read(at).slice(0, start.length);
    return Number(local > start) - Number(local < start);
  };
}
