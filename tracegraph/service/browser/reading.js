// An artifact as there is to read it: its facts, its text with mentions, its source or diff, and its links.
import { get } from "./api.js";
import { failure, fill, graphOf, h, latest, nodeLink, number, shortId, standing } from "./dom.js";

const MOST_LINES = 20000;
const MOST_LINKS = 500;
const LEADING = ["predicted", "augmented", "confirmed", "declared"];
const FACTS = ["type", "kind", "status", "resolution", "language", "author"];
const TIMES = { created_at: "opened", closed_at: "closed", committed_at: "committed", ran_at: "ran" };

export function heading({ node, properties }) {
  const titled = ["Issue", "Commit", "Requirement"].includes(node.label);
  const times = Object.entries(TIMES).map(
    ([name, verb]) => properties[name] && `${verb} ${properties[name].slice(0, 10)}`,
  );
  const preset = properties.default_value && `default ${properties.default_value}`;
  const facts = [...FACTS.map((name) => properties[name]), preset, ...times].filter(Boolean);
  const tracker = /^https?:\/\//i.test(properties.url ?? "") && {
    href: properties.url,
    target: "_blank",
    rel: "noreferrer",
  };
  return h(
    `.heading.${node.label}`,
    h(
      ".row",
      h("span.badge", node.label.replace(/\B[A-Z]/, " $&")),
      titled && h("a", { href: graphOf(node.key) }, node.name),
    ),
    h("h2", titled ? properties.title || node.name : node.name),
    properties.path && h("p.muted.mono", [properties.path, properties.place].filter(Boolean).join(", ")),
    h(
      "p.muted",
      facts.map((fact, place) => [place > 0 && " · ", h("span.fact", fact)]),
      tracker && [" · ", h("a", tracker, "tracker ↗")],
    ),
  );
}

/** `whole` asks for the lines that were left out. Mentions of `marked` stand out. */
export function content(page, whole, marked) {
  const { doc, message, comments = [] } = page.properties;
  const span = ({ text, style, target }) =>
    target
      ? h(
          `a.mention.${style}${target === marked ? ".marked" : ""}`,
          { href: graphOf(target), title: `${style}: ${target}` },
          text,
        )
      : text;
  // Lines that were wrapped for an editor would wrap twice here.
  const unwrapped = (text) => text.replace(/(?<=(?: \S+){4})\r?\n(?=\p{Ll})/gu, " ");
  const runs = ({ place, spans }) =>
    spans.map((each) => span(place === "prose" ? { ...each, text: unwrapped(each.text) } : each));
  const tags = { prose: "span", inline_code: "code", code_block: "pre" };
  function block(passage, place) {
    const parts = runs(passage);
    const nearCode = (step, end) =>
      page.text[place + step]?.place === "code_block" && typeof parts.at(end) === "string";
    if (nearCode(-1, 0)) parts[0] = parts[0].replace(/^[\r\n]+/, "");
    if (nearCode(1, -1)) parts.push(parts.pop().trimEnd());
    return h(tags[passage.place], parts);
  }

  const styles = new Set(page.text.flatMap((passage) => passage.spans.map((each) => each.style)).filter(Boolean));
  return [
    page.text.length > 0 && h(".prose", page.text.map(block)),
    styles.size > 0 &&
      h(
        "p.muted.key",
        "Mentions of code: ",
        [...styles]
          .sort()
          .reverse()
          .map((each) => h(`span.mention.${each}`, each)),
      ),
    attributes(page.properties),
    (doc || message) && h(".prose.doc", unwrapped(doc || message)),
    comments.length > 0 &&
      h(
        "details",
        h("summary", `Comments (${comments.length})`),
        comments.map((each) => h(".prose", each)),
      ),
    page.listings.map((each) => listing(each, whole)),
    page.notes.map((note) => h("p.muted", note)),
  ];
}

/** A requirement's attributes. Each entry is a name and a value, as in "ASIL: D". */
function attributes({ attributes: entries = [], section = [], needs = [], derived, revision }) {
  const own = { Section: section.join(" › "), Needs: needs.join(", "), Derived: derived && "yes", Revision: revision };
  const rows = [...entries.map((each) => each.split(/: (.*)/s)), ...Object.entries(own)].filter(([, value]) => value);
  return (
    rows.length > 0 &&
    h(
      "dl.attributes",
      rows.map(([name, value]) => [h("dt", name), h("dd", value)]),
    )
  );
}

function listing({ path, first_line: first, lines, omitted }, whole) {
  const line = (spans, place) =>
    first == null
      ? h(`.${spans[0].style ?? ""}`, spans[0].text)
      : h(
          "",
          { "data-line": first + place },
          spans.map(({ text, style }) => (style ? h(`span.${style}`, text) : text)),
        );
  return h(
    ".listing",
    first == null && h(".file", { title: path }, path.split("/").at(-1)),
    h("pre", { tabindex: 0 }, h("code", lines.map(line))),
    omitted > 0 && h("button.quiet", { onclick: whole }, `${number(omitted)} more lines`),
  );
}

export const reasons = (evidence) =>
  evidence.length > 0 &&
  h(
    "ul.reasons",
    evidence.map((each) => h("li", each)),
  );

function links(groups, all, told) {
  const item = ({ node, edge, evidence, decided_by: by, reason }) =>
    h(
      "li",
      nodeLink(node, standing(edge)),
      reasons(
        [
          ...(edge === told?.edge ? [] : evidence),
          by && [`Decided by ${by}`, reason].filter(Boolean).join(": "),
        ].filter(Boolean),
      ),
    );
  return groups.map(({ title, count, best }) =>
    h(
      "section.links",
      h("h3", title, h("span.count", number(count))),
      h("ul", best.map(item)),
      count > best.length &&
        best.length < MOST_LINKS &&
        h("button.quiet", { onclick: all }, `${number(count - best.length)} more`),
    ),
  );
}

function nearest(id) {
  const section = h("section.links");
  const item = (row) =>
    h(
      "li",
      nodeLink(
        { label: "CodeElement", id: row.id, name: shortId(row.id), about: "" },
        h("em", row.similarity.toFixed(2)),
      ),
    );
  get("/nearest", { id }).then(
    ({ rows }) => rows.length > 0 && fill(section, h("h3", "Nearest by code vector"), h("ul", rows.map(item))),
    (error) => fill(section, h("p.muted", error.message)),
  );
  return section;
}

/** The side panel. `show(key, via)` fills it; the link to `via` comes first, with its reasons. */
export function panel({ nearestFirst = false } = {}) {
  const element = h("aside.panel", { "aria-label": "Details" });
  let asked = {};
  let from;
  const load = (more) => ask(get("/page", Object.assign(asked, more)));
  const ask = latest(draw, (error) => fill(element, failure(error)));

  function draw(page) {
    if (!asked.lines && !asked.links) element.scrollTop = 0;
    const told = page.links.flatMap((group) => group.best).filter((link) => link.evidence.length > 0);
    const lead =
      told.find((link) => link.node.key === from) ??
      (!from &&
        LEADING.flatMap((origin) =>
          told.filter((link) => link.edge.origin === origin && link.edge.relationship === "TRACES"),
        )[0]);
    const lists = [
      links(page.links, () => load({ links: MOST_LINKS }), lead),
      page.node.label === "CodeElement" && nearest(page.node.key),
    ];
    fill(
      element,
      heading(page),
      lead &&
        h(
          `.why.${lead.edge.origin}`,
          h("h3", lead.edge.relationship === "TRACES" ? "Why it is linked" : "Why it may be linked"),
          nodeLink(lead.node, standing(lead.edge)),
          reasons(lead.evidence),
        ),
      content(page, () => load({ lines: MOST_LINES })),
      nearestFirst ? lists.reverse() : lists,
    );
  }

  function show(id, via) {
    if (id === asked.id) return;
    [asked, from] = [{ id }, via];
    load();
  }

  return { element, show };
}

/** An artifact without its links, in an element of its own. */
export function reader(key, marked) {
  const element = h("article.reader", { tabindex: 0 });
  const load = (lines) =>
    get("/page", { id: key, links: 0, lines }).then(
      (page) => {
        fill(
          element,
          heading(page),
          content(page, () => load(MOST_LINES), marked),
        );
        element.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
      },
      (error) =>
        fill(element, error.status === 404 ? h("p.muted", `${key} is no longer in the graph.`) : failure(error)),
    );
  load();
  return element;
}

/** The lines of a diff, coloured by their first character. */
export function diff(text) {
  const styles = { "+": "div.added", "-": "div.removed" };
  return h(
    "pre.diff",
    text.split("\n").map((line) => h(styles[line[0]] ?? "div", line || " ")),
  );
}
