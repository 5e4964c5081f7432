// Elements are built, never parsed from markup, so whatever the graph holds stays text.

export const LABELS = {
  Requirement: "Requirements",
  Issue: "Issues",
  Commit: "Commits",
  CodeElement: "Code",
  Doc: "Docs",
  Setting: "Settings",
  TestResult: "Test results",
};

/** `h("a.chip", { href }, "text")`. An attribute that starts with "on" is a listener. Empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const percent = (value) => `${Math.round(100 * value)}%`;
export const chance = (score) => (score > 0.99 ? ">99%" : score < 0.01 ? "<1%" : percent(score));
export const keyOf = (label, id) => `${label}:${id}`;
export const shortId = (id) => (/^[0-9a-f]{40,64}$/.test(id) ? id.slice(0, 8) : id.replace(/^.*(::|\/)(?=[^/]+$)/, ""));

/** A path with its query. A list repeats its name, and an empty value is left out. */
export function address(path, values = {}) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return query ? `${path}?${query}` : path;
}

export function go(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const graphOf = (key) => address("/graph", { id: key });

export function nodeLink(node, ...more) {
  return h(
    `a.node.${node.label}`,
    { href: graphOf(keyOf(node.label, node.id)), title: node.id },
    h("b", node.name),
    h("span", node.about),
    ...more,
  );
}

export const idLink = (label, id) => h(`a.id.${label}`, { href: graphOf(keyOf(label, id)), title: id }, shortId(id));

/** A link's origin, and its score where that is a guess. */
export function standing({ origin, score }) {
  const sure = score == null || origin === "declared" || origin === "confirmed";
  return origin
    ? h(`span.badge.${origin}`, origin, sure ? "" : ` ${chance(score)}`)
    : !sure && h("span.badge", chance(score));
}

/** What the advice has in backticks is shown as code. */
export function notice(title, advice = "") {
  const parts = advice.split(/`([^`]+)`/).map((part, place) => (place % 2 ? h("code", part) : part));
  return h(".notice", h("h2", title), h("p", parts));
}

export function failure(error) {
  const box = notice("That did not work", error.message);
  box.classList.add("failed");
  box.role = "alert";
  return box;
}

export const waiting = (text) => h(".notice.waiting", { role: "status" }, h("p", text));

let toastTimer;
export function toast(text) {
  const box = fill(document.querySelector("#toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), 6000);
}

/** Single keys, until `signal` aborts. Typing in a field and pressing a button are left alone. */
export function onKeys(actions, signal) {
  const press = (event) => {
    const { target, key } = event;
    const taken = target.matches("input:not([type=checkbox]), textarea, select, dialog *");
    const activates = key === "Enter" && target.matches("a, button, summary");
    if (taken || activates || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key](event);
  };
  addEventListener("keydown", press, { signal });
}

/** Runs only the newest of its calls to the end: `show` gets the answer, and `fail` the error. */
export function latest(show, fail) {
  let turn = 0;
  return async (promise) => {
    const mine = ++turn;
    const [done, value] = await Promise.resolve(promise).then(
      (answer) => [show, answer],
      (error) => [fail, error],
    );
    if (mine === turn) done(value);
  };
}
