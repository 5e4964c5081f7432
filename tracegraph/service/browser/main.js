// The frame: which view an address shows, the search box, the theme, and noticing a new build.
import { get, setToken } from "./api.js";
import { address, failure, fill, go, graphOf, h, notice, onKeys, toast, waiting } from "./dom.js";
import { finder } from "./finder.js";
import { console } from "./views/console.js";
import { coverage } from "./views/coverage.js";
import { graph } from "./views/graph.js";
import { map } from "./views/map.js";
import { overview } from "./views/overview.js";
import { review } from "./views/review.js";
import { search } from "./views/search.js";
import { suspect } from "./views/suspect.js";

// A view fills its element, and may return a function that follows the address without starting again.
const VIEWS = { "": overview, search, graph, path: graph, review, suspect, coverage, map, console };
const HOLDING_WORK = ["review", "console"];
const POLL_MILLISECONDS = 3000;
const main = document.querySelector("main");
const tabs = [...document.querySelectorAll("nav a")];
let shown = {};
let revision;

async function route({ afresh = false } = {}) {
  const name = location.pathname.slice(1);
  const query = new URLSearchParams(location.search);
  if (!afresh && shown.name === name && shown.follow) return shown.follow(query);
  shown.leaving?.abort();
  const mine = (shown = { name, leaving: new AbortController() });
  const tab = tabs.find((each) => each.pathname === (name === "path" ? "/graph" : `/${name}`));
  for (const each of tabs) each.ariaCurrent = each === tab ? "page" : null;
  document.title = `${tab?.textContent ?? "Search"} · Tracegraph`;
  const view = h(`.view.${VIEWS[name].name}`, waiting("Loading…"));
  fill(main, view).focus();
  try {
    mine.follow = await VIEWS[name](view, query, mine.leaving.signal);
  } catch (error) {
    mine.failed = error;
    view.className = "view";
    if (error.status === 503) fill(view, notice("There is no graph to show yet", error.message));
    else fill(view, error.status === 401 ? signIn() : failure(error));
  }
}

function signIn() {
  const field = h("input", {
    type: "password",
    "aria-label": "Token",
    autocomplete: "current-password",
    pattern: "[ -~]+",
  });
  const submit = (event) => {
    event.preventDefault();
    setToken(field.value.trim());
    location.reload();
  };
  const refused = localStorage.getItem("token") ? "That token was refused. " : "";
  const advice = "Open the address that `tracegraph serve` printed, or enter the server's TRACEGRAPH_TOKEN.";
  const box = notice("This service needs its token", refused + advice);
  box.append(h("form.row", { onsubmit: submit }, field, h("button.primary", "Sign in")));
  queueMicrotask(() => field.focus());
  return box;
}

async function watch() {
  const status = document.hidden && revision ? null : await get("/status").catch(() => null);
  if (status) {
    fill(document.querySelector("#project"), status.project);
    const changed = revision && status.revision !== revision && !HOLDING_WORK.includes(shown.name);
    if (changed) toast("The graph has changed. This is the new one.");
    if (changed || shown.failed?.status === 503) route({ afresh: true });
    revision = status.revision;
  }
  setTimeout(watch, POLL_MILLISECONDS);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("theme"));
}

const system = matchMedia("(prefers-color-scheme: dark)");
const usualTheme = () => setTheme(localStorage.getItem("theme") ?? (system.matches ? "dark" : "light"));
system.addEventListener("change", usualTheme);
document.querySelector("#theme").addEventListener("click", () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  usualTheme();
});

const help = document.querySelector("dialog");
document.querySelector("#help").addEventListener("click", () => help.showModal());
help.querySelector("button").addEventListener("click", () => help.close());

const box = finder("Search", { pick: (key) => go(graphOf(key)), submit: (q) => go(address("/search", { q })) });
fill(document.querySelector("#finder"), box, h("kbd", "/"));
onKeys({
  "/": () => box.querySelector("input").focus(),
  "?": () => help.showModal(),
  ...Object.fromEntries(tabs.map((tab, place) => [place + 1, () => go(tab.pathname)])),
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([target])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
});
addEventListener("popstate", () => route());

// The printed address carries the token, which must not stay in links that people pass on.
const opened = new URL(location);
if (opened.searchParams.has("token")) {
  setToken(opened.searchParams.get("token"));
  opened.searchParams.delete("token");
  history.replaceState(null, "", opened);
}

usualTheme();
route();
watch();
