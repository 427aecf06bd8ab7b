// A table as a JSON or CSV file, made in the browser.

import { el } from "../shared/dom.js";

/**
 * @typedef {{columns: string[], rows: (string | number | null)[][], in_csv: Record<string, string>}} Table
 *   `in_csv` spells the cells that a spreadsheet would run as formulas.
 */

const ENCODERS = {
  /** @param {Table} table */
  json({ columns, rows }) {
    const named = (row) => Object.fromEntries(columns.map((column, at) => [column, row[at]]));
    return JSON.stringify(rows.map(named));
  },
  /** @param {Table} table */
  csv({ columns, rows, in_csv }) {
    function field(cell) {
      if (typeof cell !== "string") return cell ?? "";
      const text = Object.hasOwn(in_csv, cell) ? in_csv[cell] : cell;
      return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    }
    return [columns, ...rows].map((row) => `${row.map(field).join(",")}\r\n`).join("");
  },
};

/**
 * @param {string} name The file's, without its extension.
 * @param {"json" | "csv"} format
 * @param {() => Promise<Table> | Table} load
 */
export function downloadButton(name, format, load) {
  async function onclick({ currentTarget: button }) {
    try {
      const href = URL.createObjectURL(new Blob([ENCODERS[format](await load())]));
      el("a", { href, download: `${name}.${format}` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      button.textContent = `${format.toUpperCase()}: ${error.message}`;
    }
  }
  const attributes = { type: "button", title: `Download as ${format.toUpperCase()}`, onclick };
  return el("button.plain", attributes, format.toUpperCase());
}
