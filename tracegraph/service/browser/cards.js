// A node's face, as an SVG image: Cytoscape's own labels have only one style.

export const CARD = { width: 216, height: 58 };
export const FONT = "Inter, system-ui, sans-serif";
const SHARPNESS = 3;
const GLYPHS = {
  Issue: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.2a.8.8 0 1 0 0 1.6.8.8 0 0 0 0-1.6",
  Commit: "M8 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M1 8h4M11 8h4",
  Requirement: "M3 14V2.5h9.5L10 5.75 12.5 9H3",
  Doc: "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4",
  CodeElement: "M5.5 4 1.5 8l4 4M10.5 4l4 4-4 4",
  Setting: "M2 5h12M2 11h12M6 3v4M10 9v4",
  TestResult: "M2.5 8.5l4 4 7-8.5",
};
const ruler = document.createElement("canvas").getContext("2d");

/** The value of a CSS variable, in the current theme. */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** At most `count` lines that fit the card, broken at spaces where there are any. A path keeps its end. */
function wrapped(whole, font, count, keepEnd) {
  ruler.font = font;
  const fits = (letters) => ruler.measureText(`${letters.join("")}…`).width <= CARD.width - 46;
  const clean = [...whole.replace(/[\s\p{Cc}\p{Cs}\ufffe\uffff]+/gu, " ").trim()];
  const rest = keepEnd ? clean.reverse() : clean;
  const lines = [];
  while (rest.length && lines.length < count) {
    let length = Math.min(rest.length, 50);
    while (length > 1 && !fits(rest.slice(0, length))) length -= 1;
    const gap = length < rest.length && lines.length < count - 1 ? rest.lastIndexOf(keepEnd ? "/" : " ", length) : 0;
    lines.push(rest.splice(0, gap > 0 ? gap + 1 : length));
  }
  if (rest.length) lines.at(-1).push("…");
  return (keepEnd ? lines.map((each) => each.reverse()).reverse() : lines).map((each) => each.join(""));
}

export function face({ label, kind, name, about }) {
  const tint = colour(label === "TestResult" && kind === "failed" ? "REJECTED" : label);
  const isPath = label === "Doc" || kind === "file" || kind === "package";
  // A member's own name says more than its owner's.
  const dot = label === "CodeElement" && !isPath ? name.lastIndexOf(".") : -1;
  const [first, second] = dot > 0 ? [name.slice(dot + 1), `${kind} of ${name.slice(0, dot)}`] : [name, about];
  const [bold, plain] = [`600 13.5px ${FONT}`, `400 12px ${FONT}`];
  const lines = [...wrapped(first, bold, 1), ...wrapped(second, plain, 2, isPath)];
  const text = (line, place) => {
    const y = CARD.height / 2 + 4.5 + 15.5 * (place - (lines.length - 1) / 2);
    return svg(
      "text",
      { x: 40, y, fill: colour(place ? "muted" : "text"), style: `font: ${place ? plain : bold}` },
      line,
    );
  };
  const glyph = { d: GLYPHS[label], fill: "none", stroke: tint, "stroke-width": 1.7, transform: "translate(12 21)" };
  const image = svg(
    "svg",
    { width: SHARPNESS * CARD.width, height: SHARPNESS * CARD.height, viewBox: `0 0 ${CARD.width} ${CARD.height}` },
    svg("rect", { x: 7, y: 16, width: 26, height: 26, rx: 7, fill: tint, opacity: 0.16 }),
    svg("path", { ...glyph, "stroke-linecap": "round", "stroke-linejoin": "round" }),
    ...lines.map(text),
  );
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(image))}`;
}
