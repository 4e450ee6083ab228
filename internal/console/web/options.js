// A task's options as form fields. An empty field is left out: the default for an upload, and no change for a replay.

import { fieldsOf, html } from "./dom.js";
import { field, select } from "./widgets.js";

/** @param {string} unset What an empty field means. */
export function optionFields(unset) {
  /** @param {string} name @param {import("./dom.js").Attributes} attributes */
  const input = (name, attributes) => html("input", { name, autocomplete: "off", placeholder: unset, ...attributes });
  /** @param {string} name @param {(string | [string, string])[]} choices */
  const choice = (name, ...choices) => select(name, [["", unset], ...choices]);
  return html("div", { class: "fields" },
    field("Password", input("password", { type: "password", autocomplete: "new-password" })),
    field("Pages", input("pages", { placeholder: "as in 1-3,9" })),
    field("Languages", input("languages", { placeholder: "as in chi_sim,eng" })),
    field("Encoding", input("encoding", { placeholder: "as in gb18030" })),
    field("OCR", choice("ocr", "auto", "never", "force")),
    field("Image format", choice("format", "png", "jpeg")),
    field("Image DPI", input("dpi", { type: "number", min: 1, max: 2400 })),
    field("Greatest image width", input("maxWidth", { type: "number", min: 1 })),
    field("PDF/A", choice("pdfa", ["true", "yes"], ["false", "no"])),
    field("One page a sheet", choice("singlePageSheets", ["true", "yes"], ["false", "no"])));
}

/** @type {Record<string, (text: string) => import("./types.js").Options[string]>} */
const readers = {
  password: String, pages: String, encoding: String, ocr: String, format: String, dpi: Number, maxWidth: Number,
  languages: (text) => text.split(/[\s,+，]+/).filter(Boolean),
  pdfa: (text) => text === "true",
  singlePageSheets: (text) => text === "true",
};

/** @param {HTMLFormElement} form @returns {import("./types.js").Options} */
export function readOptions(form) {
  return Object.fromEntries(Object.entries(fieldsOf(form)).flatMap(([name, text]) => (name in readers ? [[name, readers[name](text)]] : [])));
}
