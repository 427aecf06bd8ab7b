// The static site's data files.

import { answer, RequestError } from "../shared/errors.js";
import { link } from "../shared/links.js";

const GZIP = 0x1f8b;
const loaded = new Map();

/** @param {string} name @param {RequestInit} [options] */
async function read(name, options) {
  const bytes = await (await answer(fetch(link(`data/${name}`), options))).arrayBuffer();
  // Some hosts undo the compression themselves.
  const isGzip = bytes.byteLength > 1 && new DataView(bytes).getUint16(0) === GZIP;
  const { body } = new Response(bytes);
  return new Response(isGzip ? body.pipeThrough(new DecompressionStream("gzip")) : body).json();
}

/** A file's JSON, fetched once. @param {string} name @param {RequestInit} [options] */
export function file(name, options) {
  if (!loaded.has(name)) {
    const failed = (error) => {
      loaded.delete(name);
      const fix = "Reload the page: the site may have been published again.";
      throw new RequestError({ code: "unavailable", cause: error.message, fix });
    };
    loaded.set(name, read(name, options).catch(failed));
  }
  return loaded.get(name);
}

/** The one file whose name stays when its content changes. */
export const contents = () => file("site.json", { cache: "no-cache" });
