import { get } from "../api.js";
import { fill, h, idLink, notice, number, waiting } from "../dom.js";
import { diff } from "../reading.js";
import { pagedTable } from "../table.js";

export async function suspect(view) {
  fill(view, waiting("Looking through the history. After a build, this takes a while in a large project."));
  const { rows } = await get("/overview/suspect");
  if (!rows.length) {
    const advice =
      "A link turns suspect when one of its ends changes after it was confirmed, or when code that a doc names changes or goes.";
    return void fill(view, notice("No link is suspect", advice));
  }
  const cells = (row) => [
    idLink(row.source_label, row.source),
    row.change === "removed"
      ? h("s.mono", { title: row.target }, idLink(row.target_label, row.target).textContent)
      : idLink(row.target_label, row.target),
    h(`span.badge.${row.change === "removed" ? "REJECTED" : "predicted"}`, { title: row.message }, row.change),
    row.diff ? h("details", h("summary", row.message), diff(row.diff)) : row.message,
    row.commit && [idLink("Commit", row.commit), " ", row.subject],
    row.author,
  ];
  const count = new Set(rows.map((row) => `${row.source} ${row.target}`)).size;
  fill(
    view,
    h(
      ".row",
      h("h1", `${number(count)} suspect ${count > 1 ? "links" : "link"}`),
      h("a.button.primary", { href: "/review?suspect=true" }, "Review them"),
    ),
    h("p.muted", "One end, or what it rests on, has changed since the link was confirmed, or since the doc was last edited."),
    pagedTable(["From", "To", "", "What changed", "By commit", "Author"], rows, cells),
  );
}
