// A neighbourhood, or the path between two artifacts. All of its state is in the address.
import { get } from "../api.js";
import { LABELS, address, failure, fill, go, graphOf, h, latest, notice, onKeys, percent } from "../dom.js";
import { finder } from "../finder.js";
import { pictureIn } from "../picture.js";
import { panel } from "../reading.js";

const FILTERS = {
  Origin: ["declared", "confirmed", "predicted", "augmented", "salient"],
  "Kind of link": ["fixes", "references", "refines", "implements", "verifies", "documents"],
  Relationship: ["TRACES", "CANDIDATE", "REJECTED", "SIMILAR_TO", "MENTIONS", "CHANGES", "RESULT_OF", "PART_OF"],
  Code: ["CONTAINS", "CALLS", "USES", "RETURNS", "INHERITS", "IMPLEMENTS", "IMPORTS", "READS"],
};
const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);

export async function graph(view, firstQuery, signal) {
  const isPath = location.pathname === "/path";
  const { nodes: counts, starts } = await get("/overview");
  if (signal.aborted) return;
  let state, subject, drawn;
  const change = (values, options) => go(address(location.pathname, { ...state, ...values }), options);
  const side = panel();
  const board = h(".board");
  const message = h(".message");
  const tools = toolbar(
    counts,
    (values) => change(values, { replace: true }),
    () => state,
    (b) => {
      go(address("/path", { a: picture.current()?.name ? picture.current().key : subject, b, hide: state.hide }));
    },
  );
  fill(view, h(".drawing", tools.element, board, message), side.element);

  const centre = (card) =>
    card?.name && go(address("/graph", { id: card.key, hide: state.hide, min_score: state.min_score }));
  const expand = (card) => {
    if (card.name == null) change({ more: [...state.more, card.key], at: card.via });
    else if (isPath || card.key === subject) change({ at: card.key }, { replace: true });
    // A click on an open node folds it only once it is the selected one.
    else if (state.open.includes(card.key) && state.at !== card.key) change({ at: card.key }, { replace: true });
    else change({ open: toggled(state.open, card.key), at: card.key });
  };
  const picture = pictureIn(board, {
    tap: expand,
    centre,
    signal,
    move: (card) => change({ at: card.key }, { replace: true }),
  });
  onKeys({ Enter: () => picture.current() && expand(picture.current()), c: () => centre(picture.current()) }, signal);

  function select() {
    picture.select(state.at ?? subject);
    if (!picture.current()) picture.select(subject);
    const card = picture.current();
    if (card?.name != null) side.show(card.key, card.via);
  }

  const ask = latest(
    (answer) => {
      if (signal.aborted) return;
      side.element.hidden = false;
      subject = answer.nodes[0]?.key;
      if (subject) document.title = `${answer.nodes[0].name} · Tracegraph`;
      picture.draw(answer, { upright: isPath, current: state.at ?? subject });
      fill(message, remark(answer, state));
      subject ? select() : side.show(state.a);
    },
    (error) => {
      picture.draw({ nodes: [], edges: [], rests: [] });
      const wanted = state.id?.replace(/^[A-Z]\w+:/, "");
      const box = failure(error);
      if (wanted) box.append(h("a.button", { href: address("/search", { q: wanted }) }, "Search for it"));
      fill(message, box);
      side.element.hidden = true;
    },
  );

  function follow(query) {
    const [id, a, b, at, min_score] = ["id", "a", "b", "at", "min_score"].map((name) => query.get(name));
    state = {
      id,
      a,
      b,
      open: query.getAll("open"),
      more: query.getAll("more"),
      hide: query.getAll("hide"),
      min_score,
      at,
    };
    if (isPath ? !(a && b) : !id) {
      const start = Object.values(starts)[0]?.[0];
      if (start) return go(graphOf(start.node.key), { replace: true });
      return fill(message, notice("Choose where to begin", "Press / and type a few words, an id or a name."));
    }
    tools.update();
    const wanted = address(isPath ? "/path" : "/neighbourhood", { ...state, at: null });
    if (wanted === drawn) return select();
    drawn = wanted;
    return ask(get(wanted));
  }

  follow(firstQuery);
  return follow;
}

function remark({ nodes, edges, rests, full }, { hide, min_score: least }) {
  const advice = hide.length || Number(least) ? "The filters may hide some." : "";
  if (!nodes.length) return notice("No path joins them", advice || "They are in separate parts of the graph.");
  if (full) return h("p.remark", "This is as many nodes as a picture holds. Double-click one to start from there.");
  if (nodes.length + rests.length === 1) return h("p.remark", `It has no neighbours. ${advice}`);
  const origins = FILTERS.Origin.filter((origin) => edges.some((edge) => edge.origin === origin));
  return h(
    "p.remark.legend.lines",
    origins.map((origin) => h(`span.${origin}`, origin)),
    h("span.plain", "Click to expand, double-click to centre"),
  );
}

function toolbar(counts, change, state, pathTo) {
  const box = (word, text, style = "") =>
    h(
      `label.${style}`,
      h("input", { type: "checkbox", value: word, onchange: () => change({ hide: toggled(state().hide, word) }) }),
      text,
    );
  const least = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    oninput: () => change({ min_score: Number(least.value) || null }),
  });
  const [reading, count] = [h("output"), h("span.count")];
  const groups = Object.entries(FILTERS).map(([title, words]) =>
    h(
      "fieldset",
      h("legend", title),
      words.map((word) => box(word, word.toLowerCase().replace("_", " "), word)),
    ),
  );
  const element = h(
    ".toolbar",
    Object.entries(LABELS).map(([label, text]) => counts[label] > 0 && box(label, text, `chip.${label}`)),
    h(
      "details.filters",
      h("summary.button", "Edges", count),
      h(".popover", groups, h("label.score", "Least score", least, reading)),
    ),
    finder("Path to…", { pick: pathTo }),
  );

  function update() {
    const { hide, min_score: score } = state();
    for (const each of element.querySelectorAll("[type=checkbox]")) each.checked = !hide.includes(each.value);
    least.value = score ?? 0;
    fill(reading, percent(least.value));
    const active = hide.filter((word) => !LABELS[word]).length + (score > 0);
    fill(count, active > 0 && `${active} filtered`);
  }

  return { element, update };
}
