// The review queue. A key press moves on at once, and the decisions go to the service in order behind it.
import { get, post } from "../api.js";
import { address, fill, go, h, keyOf, notice, onKeys, shortId, standing, toast } from "../dom.js";
import { diff, reader, reasons } from "../reading.js";

const PAGE = 100;
const MARKS = { confirm: "✓", reject: "✗" };

export async function review(view, query, signal) {
  const scope = { id: query.get("id"), suspect: query.get("suspect") };
  const { rows, truncated } = await get("/review", { ...scope, limit: PAGE });
  if (!rows.length) {
    const advice = scope.suspect
      ? "No change has put a link in doubt."
      : "Every recovered link has been decided. A build may find more.";
    return void fill(view, notice("Nothing to review", advice));
  }
  const links = rows.map((row) => ({
    ...row,
    a: keyOf(row.source_label, row.source),
    b: keyOf(row.target_label, row.target),
  }));
  const decided = [];
  let place = 0;
  let sending = Promise.resolve();
  let unsent = 0;

  const leave = (event) => ["Enter", "Escape"].includes(event.key) && event.target.blur();
  const reason = h("input", { placeholder: "Reason (r)", "aria-label": "Reason", onkeydown: leave });
  const by = h("input", {
    placeholder: "Your name",
    "aria-label": "Your name",
    title: "By default, git's user.name on the server",
    value: localStorage.getItem("by"),
    onkeydown: leave,
    onchange: () => localStorage.setItem("by", by.value),
  });
  const [queue, progress, case_, pair] = [h("ol"), h("p.muted", { role: "status" }), h(".case"), h(".pair")];
  const actions = {
    // A key that is held down decides once.
    y: (event) => event.repeat || decide("confirm"),
    n: (event) => event.repeat || decide("reject"),
    u: undo,
    j: () => show(place + 1),
    k: () => show(place - 1),
    r: () => reason.focus(),
  };
  const button = (key, text, style = "") => h(`button.${style}`, { onclick: actions[key] }, text, h("kbd", key));
  const next =
    truncated &&
    h("button", { onclick: () => sending.then(() => go(address("/review", scope))) }, "Load the next links");
  fill(
    view,
    h("aside.queue", h("h2", scope.suspect ? "Suspect links" : "Review queue"), progress, queue, next),
    h(
      ".desk",
      case_,
      pair,
      h(
        ".actions",
        button("y", "Confirm", "yes"),
        button("n", "Reject", "no"),
        button("j", "Skip"),
        button("u", "Undo"),
        reason,
        by,
      ),
    ),
  );
  onKeys(actions, signal);
  addEventListener("beforeunload", (event) => unsent && event.preventDefault(), { signal });

  function list() {
    const item = (link, each) =>
      h(
        `li.${link.verdict ?? ""}`,
        { "aria-current": each === place && "true", onclick: () => show(each) },
        h(
          ".row",
          h("b", link.source_label === "Doc" ? link.source_title || shortId(link.source) : shortId(link.source)),
          MARKS[link.verdict] ? h("em", MARKS[link.verdict]) : standing(link),
        ),
        h("span", link.target_label === "Commit" ? link.target_title : shortId(link.target)),
      );
    fill(queue, links.map(item)).children[place].scrollIntoView({ block: "nearest" });
    const count = links.filter((link) => link.verdict).length;
    fill(progress, `${count} of ${links.length}${truncated ? "+" : ""} decided`, unsent > 0 && ", saving…");
  }

  function show(wanted) {
    place = Math.min(Math.max(wanted, 0), links.length - 1);
    const link = links[place];
    history.replaceState(null, "", address("/review", { ...scope, a: link.a, b: link.b }));
    const question = link.relationship === "CANDIDATE" ? "Is this runner-up a link?" : "Is this link right?";
    fill(
      case_,
      h(".row", h("h1", question), standing(link), link.kind && h("span.badge", link.kind)),
      reasons(link.evidence),
      link.diff && diff(link.diff),
    );
    fill(pair, reader(link.a, link.b), reader(link.b));
    list();
  }

  /** Whether it was saved. An undo is sent only if its decision was, or it would take back an older one. */
  function send(link, verdict, wanted = true) {
    const before = link.verdict;
    const body = {
      verdict,
      a: link.a,
      b: link.b,
      by: by.value.trim() || null,
      reason: reason.value.trim() || null,
      sources: link.sources,
      defer: true,
    };
    link.verdict = verdict === "undo" ? null : verdict;
    reason.value = "";
    unsent += 1;
    sending = sending.then(async () => {
      const refused = (error) => {
        link.verdict = before;
        toast(`Not saved: ${error.message}`);
        return false;
      };
      const saved = (await wanted) && (await post("/decisions", body).then(() => true, refused));
      unsent -= 1;
      if (!signal.aborted) list();
      return saved;
    });
    return sending;
  }

  function decide(verdict) {
    const link = links[place];
    if (link.verdict !== verdict) decided.push([place, link.verdict, send(link, verdict)]);
    const open = links.findIndex((each, at) => at > place && !each.verdict);
    show(open < 0 ? place : open);
  }

  function undo() {
    if (!decided.length) return toast("No decision was made here to undo.");
    const [at, earlier, saved] = decided.pop();
    send(links[at], "undo", saved);
    links[at].verdict = earlier;
    show(at);
  }

  show(links.findIndex((link) => link.a === query.get("a") && link.b === query.get("b")));
}
