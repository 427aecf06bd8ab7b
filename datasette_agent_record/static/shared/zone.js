// Whose days a page shows.

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The address's zone. A date that comes with none is UTC's. @param {URLSearchParams} query */
export const zoneOf = (query) =>
  query.get("tz") || (query.get("since") || query.get("until") ? "UTC" : OWN_ZONE);

/** @param {URLSearchParams} query */
export function withZone(query) {
  const zoned = new URLSearchParams(query);
  zoned.set("tz", zoneOf(query));
  return zoned;
}

/**
 * @param {string} timeZone
 * @returns {(when: string | number) => string} What its clocks read, as 2026-10-11T09:30:00.000.
 */
export function clockIn(timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  return (when) => {
    const date = new Date(when);
    const [, sign, hours = 0, minutes = 0] = format.format(date).match(/GMT(?:(.)(\d+):(\d+))?/);
    const offset = (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
    return new Date(date.getTime() + offset).toISOString().slice(0, -1);
  };
}
