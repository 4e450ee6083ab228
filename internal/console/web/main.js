// Shows the page that the address's fragment names.

import { path } from "./api.js";
import { batchesPage } from "./batches-page.js";
import { deadPage, rejectsPage } from "./dead-page.js";
import { fieldsOf, fill, find } from "./dom.js";
import { overviewPage } from "./overview-page.js";
import { adoptTokenFromAddress, session, signOut, token } from "./session.js";
import { signInPage } from "./sign-in-page.js";
import { taskPage } from "./task-page.js";
import { tasksPage } from "./tasks-page.js";
import { uploadPage } from "./upload-page.js";
import { empty, heading, link } from "./widgets.js";

/** @typedef {(visit: import("./types.js").Visit) => import("./dom.js").Child} Page */

/** @type {Map<string, Page>} */
const pages = new Map(Object.entries({
  "": overviewPage, tasks: /** @type {Page} */ ((visit) => (visit.id ? taskPage : tasksPage)(visit)), batches: batchesPage,
  "dead-letters": deadPage, rejects: rejectsPage, upload: uploadPage,
}));

const missingPage = () => [heading("No such page"), empty("This address leads nowhere", link("#/", "Go to the overview"), ".")];

const main = find("main");
let leaving = new AbortController();

function show() {
  adoptTokenFromAddress();
  leaving.abort();
  leaving = new AbortController();
  document.querySelector("dialog")?.close();

  const [route, ...query] = location.hash.slice(2).split("?");
  const [name, id = ""] = route.split("/");
  const page = token() ? pages.get(name) ?? missingPage : signInPage;
  find("nav").hidden = !token();
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#/${name === "rejects" ? "dead-letters" : name}` ? "page" : null;
  }
  // A filter that changed the address keeps the focus.
  const control = token() ? document.activeElement?.closest("main [name]")?.getAttribute("name") : "token";
  fill(main, page({ id: decoded(id), query: new URLSearchParams(query.join("?")), signal: leaving.signal }));
  (find(`[name="${control}"]`, main) ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {string} segment */
function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

const search = /** @type {HTMLFormElement} */ (find("#search"));
search.addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(path`#/tasks/${fieldsOf(search).id.trim()}`);
  search.reset();
});
find("#sign-out").addEventListener("click", signOut);
session.addEventListener("change", show);
addEventListener("hashchange", show);
show();
