// Requirements against what they trace to, as a grid; or finished issues against commits, as a list.
import { download, get } from "../api.js";
import { address, fill, graphOf, h, idLink, keyOf, notice, number, percent, shortId, toast } from "../dom.js";
import { pagedTable } from "../table.js";

const TONES = {
  covered: "confirmed",
  yes: "confirmed",
  passed: "confirmed",
  partly: "predicted",
  "not run": "predicted",
  stale: "predicted",
  undated: "predicted",
  exempt: "declared",
  "not needed": "declared",
};
const LISTS = { Requirement: "Requirements", CodeElement: "Files", Issue: "Issues", Commit: "Commits" };
const RECORDED = ["Inspection", "Analysis", "Demonstration"];
const MOST_CELLS = 12000;
const state = (word) => word && h(`span.badge.${TONES[word] ?? "REJECTED"}`, word);
const status = (row) =>
  h(
    "span.status",
    { title: [...row.reasons, row.reason ?? ""].join("\n").trim() },
    (row.gaps.length ? row.gaps : [row.status]).map(state),
  );

export async function coverage(view, query) {
  const { nodes } = await get("/overview");
  const lists = [
    ...(nodes.Requirement ? ["matrix", "Requirement", "CodeElement"] : []),
    ...(nodes.Issue ? ["Issue", "Commit"] : []),
  ];
  if (!lists.length) {
    return void fill(
      view,
      notice("There is nothing to cover yet", "Build with `--requirements FILE` or `--issues FILE`."),
    );
  }
  const of = lists.includes(query.get("of")) ? query.get("of") : lists[0];
  const gaps = query.get("gaps");
  const made = of === "matrix" && (await get("/matrix"));
  const answer = made
    ? made.coverage
    : await get("/coverage", { of: ["Issue", "Commit"].includes(of) ? "issues" : "requirements" });
  const all = answer.rows.filter((row) => row.label === (made ? "Requirement" : of));
  const open = all.filter((row) => row.status === "gap");
  const rows = gaps ? open : all;
  const chip = (text, values, current) =>
    h("a.chip", { href: address("/coverage", { of, gaps, ...values }), "aria-current": current && "true" }, text);
  const save = (form) =>
    h(
      "button",
      { onclick: () => download(`/matrix.${form}`).catch((error) => toast(error.message)) },
      `↓ ${form.toUpperCase()}`,
    );
  const noun = (LISTS[of] ?? LISTS.Requirement).toLowerCase();
  fill(
    view,
    h(
      ".row",
      h("h1", `${number(all.length - open.length)} of ${number(all.length)} ${noun} have no gap`),
      nodes.Requirement > 0 && h(".row", ["html", "xlsx", "csv"].map(save)),
    ),
    h(
      ".bar",
      h("i.confirmed", { style: `flex: ${all.length - open.length}` }),
      h("i.none", { style: `flex: ${open.length}` }),
    ),
    h(
      ".row",
      h(
        ".row",
        lists.map((each) => chip(LISTS[each] ?? "Matrix", { of: each }, each === of)),
      ),
      chip(`Only the ${number(open.length)} gaps`, { gaps: gaps ? null : 1 }, Boolean(gaps)),
    ),
    made && faults(made.rows.rows.filter((row) => !row.requirement && row.status === "gap")),
    !rows.length ? notice(gaps ? "No gaps" : `No ${noun}`) : made ? grid(rows, made) : list(rows, of),
  );
}

/** The broken links and the losses in reading, which the grid cannot hold. */
function faults(rows) {
  const cells = (row) => [row.target, row.text, row.gaps.map(state), row.reasons.join(" ")];
  const titles = ["Broken or lost", "What stands there", "Status", ""];
  return rows.length > 0 && h(".faults", pagedTable(titles, rows, cells));
}

function list(rows, of) {
  const ids = (names) => names.map((id) => [h("a.id", { href: graphOf(id), title: id }, shortId(id)), " "]);
  const cells = (row) => [
    idLink(row.label, row.id),
    row.title || row.id,
    [status(row), [...row.reasons, row.reason].map((reason) => reason && h(".muted", reason))],
    ids(row.links),
    ids(row.predicted),
  ];
  return pagedTable([LISTS[of], "", "Status", "Links", "Predicted"], rows, cells);
}

/** A column for each requirement or file that is linked to, and one for all test results. */
function grid(requirements, { rows, predictions }) {
  const shown = new Set(requirements.map((row) => row.id));
  const links = [...rows.rows, ...predictions.rows].filter((link) => link.target && shown.has(link.requirement));
  const columnOf = ({ target_label: label, target }) =>
    label === "TestResult" || RECORDED.includes(label) ? `${label}:` : keyOf(label, target.split("::")[0]);
  const order = (key) =>
    ["Requirement", "Issue", "Commit", "Doc", "CodeElement", "TestResult", ...RECORDED].indexOf(key.split(":")[0]);
  const columns = [...new Set(links.map(columnOf))].sort(
    (a, b) => order(a) - order(b) || a.localeCompare(b, "en", { numeric: true }),
  );
  const own = Map.groupBy(links, (link) => link.requirement);
  const lead = (row) => [
    h(".requirement", idLink(row.label, row.id), h("span", { title: row.title }, row.title)),
    status(row),
    state(row.implemented),
    state(row.verified),
  ];
  const titles = ["Requirement", "Status", "Implemented", "Verified"];
  const legend = h(
    "p.muted.legend",
    ["declared", "confirmed", "predicted", "suspect", "passed", "failed"].map((each) =>
      h("span.plain", h(`i.dot.${each}`), each),
    ),
  );
  if (columns.length * requirements.length > MOST_CELLS) {
    const cells = (row) => [
      ...lead(row),
      (own.get(row.id) ?? []).map((link) => h("span.linked", dot([link]), shortId(link.target))),
    ];
    return [pagedTable([...titles, "Links"], requirements, cells), legend];
  }
  const title = (key) => {
    const [, label, id] = key.match(/^(\w+):(.*)/s);
    return h(".upright", id ? idLink(label, id) : label.replace("TestResult", "Test results"));
  };
  const cells = (row) => {
    const held = Map.groupBy(own.get(row.id) ?? [], columnOf);
    return [...lead(row), ...columns.map((key) => held.has(key) && dot(held.get(key)))];
  };
  return [h(".grid", pagedTable([...titles, ...columns.map(title)], requirements, cells)), legend];
}

/** The worst news among the links of one cell. */
function dot(links) {
  const word = (link) =>
    link.suspect || link.result === "stale" ? "suspect" : ["passed", "failed"].includes(link.result) ? link.result : (link.origin ?? "predicted");
  const [first] = ["failed", "suspect", "passed", "confirmed", "declared", "predicted"].flatMap((each) =>
    links.filter((link) => word(link) === each),
  );
  const title = links
    .map(
      (link) =>
        `${shortId(link.target)}: ${link.kind ?? "link"}, ${link.result === "stale" ? "stale" : word(link)}${link.score ? ` ${percent(link.score)}` : ""}`,
    )
    .join("\n");
  const href = address("/graph", {
    id: keyOf("Requirement", first.requirement),
    at: RECORDED.includes(first.target_label) ? null : keyOf(first.target_label, first.target),
  });
  return h(`a.dot.${word(first)}`, { href, title, "aria-label": title });
}
