// Asks for the page's data at once, so that the server works while the other modules load.
// The shell runs this first. It must import nothing that imports more.

import { withZone } from "../shared/zone.js";

const query = new URLSearchParams(location.search);
const FIRST = {
  overview: `overview.json?${withZone(query)}`,
  session_tasks: `session.json?${query}`,
  trace: `trace.json?${query}`,
};
const addresses = ["state.json", FIRST[location.pathname.split("/").at(-1)]].filter(Boolean);
const ask = (address) => fetch(`-/agent-record/${address}`).catch(() => null);

/** The answers that were asked for ahead, by the data's name. The state goes first. */
export const early = new Map(addresses.map((address) => [address.split(".")[0], ask(address)]));

// After the trace, so as not to slow it.
const said = early.get("trace")?.then((answer) => (answer?.ok ? ask(`said.json?${query}`) : null));
if (said) early.set("said", said);
