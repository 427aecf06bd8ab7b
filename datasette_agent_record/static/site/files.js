// The static site's data files, which an exported page holds within itself.

import { answer, RequestError } from "../shared/errors.js";
import { isOneFile, link } from "../shared/links.js";

const GZIP = 0x1f8b;
const loaded = new Map();

/** Past every cache that tells one query from another. @param {string} address */
function fetchFresh(address) {
  const url = new URL(address);
  url.search = `fresh=${Date.now()}`;
  return fetch(url, { cache: "no-store" });
}

/** @param {string} name @param {(address: string) => Promise<Response>} [get] */
async function read(name, get = fetch) {
  const bytes = isOneFile
    ? Uint8Array.from(atob(document.getElementById(name).textContent), (it) => it.charCodeAt(0))
        .buffer
    : await (await answer(get(link(`data/${name}`)))).arrayBuffer();
  // Some hosts undo the compression themselves.
  const isGzip = bytes.byteLength > 1 && new DataView(bytes).getUint16(0) === GZIP;
  const { body } = new Response(bytes);
  return new Response(isGzip ? body.pipeThrough(new DecompressionStream("gzip")) : body).json();
}

/** A file's JSON, fetched once. @param {string} name @param {typeof read} [load] */
export function file(name, load = read) {
  if (!loaded.has(name)) {
    const failed = (error) => {
      loaded.delete(name);
      const fix = "Reload the page: the site may have been published again.";
      throw new RequestError({ code: "unavailable", cause: error.message, fix });
    };
    loaded.set(name, load(name).catch(failed));
  }
  return loaded.get(name);
}

/**
 * The list of the other files. This page and site.json both say which is current, and a cache may
 * hold either. Where they disagree, the page is right unless its list has been removed.
 */
export const contents = () =>
  file(document.body.dataset.contents, async (named) => {
    if (isOneFile) return read(named);
    const asked = answer(fetchFresh(location.href)).then((page) => page.text());
    const [listed, page] = await Promise.all([read("site.json", fetchFresh), asked]);
    const current = /data-contents="([^"]+)"/.exec(page)?.[1] ?? listed.file;
    return current === listed.file ? listed : read(current, fetchFresh).catch(() => listed);
  });
