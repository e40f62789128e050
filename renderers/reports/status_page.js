
// Draws the part of the grid that is in view. Users' text only ever becomes textContent.
"use strict";
const byId = id => document.getElementById(id);
const { clusters, placements, texts, cells } = JSON.parse(byId("data").textContent);
const [grid, sheet, detail, filter, legend] = ["grid", "sheet", "detail", "filter", "legend"].map(byId);

// Each state has a sign, so that none is told by its colour alone.
const states = {
  failed: ["✕", "failed"],
  syncing: ["↻", "syncing"],
  unavailable: ["!", "not available"],
  differs: ["≠", "differs"],
  held: ["‖", "held"],
  available: ["✓", "available"],
  matches: ["=", "matches"],
  unknown: ["○", "placed, health unknown"],
  absent: ["·", "not placed"],
};

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 13px system-ui, sans-serif"; // as the names are drawn
const widest = list => Math.ceil(list.reduce((most, item) => Math.max(most, ruler.measureText(item.name).width), 56));
const rowHeight = 28, nameWidth = Math.min(280, 32 + widest(clusters));
let columnWidth, headHeight, upright;

let rows = [], columns = []; // the indexes of the clusters and placements that pass the filter
let onlyState = "";
let at = { row: 0, column: 0 }; // the selection, as places in rows and columns

const cellOf = (cluster, placement) => cells[placements[placement].cells[cluster]];
const stateOf = (cluster, placement) => texts[cellOf(cluster, placement)[0]];
const labelsOf = cluster => cluster.labels.map(i => texts[i]);
const clamp = (n, list) => Math.max(0, Math.min(n, list.length - 1));

function element(tag, className, text = "", attributes = {}) {
  const node = Object.assign(document.createElement(tag), { className, textContent: text });
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function sized(node, box) {
  for (const [property, pixels] of Object.entries(box)) node.style[property] = pixels + "px";
  return node;
}

// A word narrows the clusters if it matches any, and likewise the placements.
// "cluster:" or "placement:" before it names the side.
function narrow() {
  const sides = {
    cluster: clusters.map(c => [c.name, ...labelsOf(c)].join(" ").toLowerCase()),
    placement: placements.map(p => p.name.toLowerCase()),
  };
  const kept = { cluster: [...clusters.keys()], placement: [...placements.keys()] };
  for (const term of filter.value.toLowerCase().split(/\s+/).filter(Boolean)) {
    const [, named, word] = term.match(/^(?:(cluster|placement):)?(.*)$/);
    const matching = Object.keys(sides).filter(side => sides[side].some(text => text.includes(word)));
    for (const side of named ? [named] : matching.length ? matching : ["cluster"]) {
      kept[side] = kept[side].filter(i => sides[side][i].includes(word));
    }
  }
  return [kept.cluster, kept.placement];
}

function applyFilter() {
  [rows, columns] = narrow();
  drawLegend();
  if (onlyState) {
    rows = rows.filter(r => columns.some(c => stateOf(r, c) === onlyState));
    columns = columns.filter(c => rows.some(r => stateOf(r, c) === onlyState));
  }
  byId("shown").textContent = `${rows.length} of ${clusters.length} clusters, ${columns.length} of ${placements.length} placements`;
  grid.setAttribute("aria-rowcount", rows.length + 1);
  grid.setAttribute("aria-colcount", columns.length + 1);
  layOut();
  select(0, Math.max(0, columns.findIndex(c => stateOf(rows[0], c) === onlyState)));
}

function drawLegend() {
  const tally = {};
  for (const c of columns) for (const r of rows) tally[stateOf(r, c)] = (tally[stateOf(r, c)] ?? 0) + 1;
  for (const button of legend.children) {
    const state = button.value;
    button.textContent = `${states[state].join(" ")}: ${(tally[state] ?? 0).toLocaleString("en")}`;
    button.hidden = !tally[state] && state !== onlyState;
    button.setAttribute("aria-pressed", state === onlyState);
  }
}

// Names lie flat while all the columns fit, and stand upright otherwise.
function layOut() {
  const flat = Math.min(260, 24 + Math.max(96, widest(columns.map(c => placements[c]))));
  upright = columns.length > 1 && nameWidth + flat * columns.length > grid.clientWidth;
  [columnWidth, headHeight] = upright ? [56, Math.min(200, flat)] : [flat, rowHeight];
  sized(sheet, { width: nameWidth + columnWidth * columns.length, height: headHeight + rowHeight * rows.length });
}

function inView(scrolled, size, step, list) {
  const first = Math.max(0, Math.floor(scrolled / step) - 3);
  const end = Math.min(list.length, Math.ceil((scrolled + size) / step) + 3);
  return Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i);
}

function draw() {
  const visible = inView(grid.scrollLeft, grid.clientWidth, columnWidth, columns);
  const body = inView(grid.scrollTop, grid.clientHeight, rowHeight, rows).map(row => drawRow(row, visible));
  sheet.replaceChildren(drawHead(visible), ...body);
}

function inColumn(node, column) {
  node.setAttribute("aria-colindex", column + 2);
  return sized(node, { top: 0, left: nameWidth + column * columnWidth, width: columnWidth });
}

function drawHead(visible) {
  const head = sized(element("div", upright ? "row head upright" : "row head", "", { role: "row", "aria-rowindex": 1 }), { height: headHeight });
  head.append(sized(element("div", "name", "Cluster", { role: "columnheader" }), { width: nameWidth }));
  for (const column of visible) {
    const { kind, name } = placements[columns[column]];
    head.append(inColumn(element("div", column === at.column ? "column current" : "column", name, { role: "columnheader", title: `${kind} ${name}` }), column));
  }
  return head;
}

function drawRow(row, visible) {
  const { name } = clusters[rows[row]];
  const line = sized(element("div", "row", "", { role: "row", "aria-rowindex": row + 2 }), { top: headHeight + row * rowHeight, height: rowHeight });
  line.append(sized(element("div", row === at.row ? "name current" : "name", name, { role: "rowheader", title: name }), { width: nameWidth }));
  for (const column of visible) {
    const [state, replicas, version] = cellOf(rows[row], columns[column]).slice(0, 3).map(i => texts[i]);
    const [sign, meaning] = states[state];
    const cell = element("div", `cell ${state}`, `${sign} ${[replicas, upright ? "" : version].filter(Boolean).join(" × ")}`, {
      id: `cell-${row}-${column}`, role: "gridcell", title: [meaning, version].filter(Boolean).join(", "),
      "aria-label": replicas ? `${meaning}, ${replicas} replicas` : meaning,
      "aria-selected": row === at.row && column === at.column,
    });
    cell.classList.toggle("dimmed", onlyState !== "" && state !== onlyState);
    line.append(inColumn(cell, column));
  }
  return line;
}

function select(row, column) {
  at = { row: clamp(row, rows), column: clamp(column, columns) };
  const top = at.row * rowHeight, left = at.column * columnWidth;
  grid.scrollTop = Math.min(top, Math.max(grid.scrollTop, headHeight + top + rowHeight - grid.clientHeight));
  grid.scrollLeft = Math.min(left, Math.max(grid.scrollLeft, nameWidth + left + columnWidth - grid.clientWidth));
  draw();
  grid.setAttribute("aria-activedescendant", `cell-${at.row}-${at.column}`);
  detail.replaceChildren(...rows.length && columns.length ? describe(rows[at.row], columns[at.column]) : [element("p", "quiet", "Nothing matches.")]);
}

function describe(c, p) {
  const cluster = clusters[c], placement = placements[p];
  const [state, , , ...facts] = cellOf(c, p).map(i => texts[i]);
  const list = element("dl", "");
  facts.push(...(placement.notes ?? []).flat());
  if (cluster.labels.length) facts.push("cluster labels", labelsOf(cluster).join("\n"));
  list.append(...facts.map((text, i) => element(i % 2 ? "dd" : "dt", "", text)));
  return [
    element("h2", "", `${placement.name} on ${cluster.name}`),
    element("p", "quiet", `${placement.kind}, ${placement.policy} (${placement.source})`),
    element("p", `badge ${state}`, states[state].join(" ")),
    list,
  ];
}

grid.addEventListener("scroll", draw);
grid.addEventListener("click", ({ target }) => {
  if (target.matches(".cell")) select(...target.id.split("-").slice(1).map(Number));
});
grid.addEventListener("keydown", event => {
  const page = Math.floor((grid.clientHeight - headHeight) / rowHeight), far = event.ctrlKey || event.metaKey ? Infinity : 0;
  const move = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
    PageUp: [-page, 0], PageDown: [page, 0], Home: [-far, -Infinity], End: [far, Infinity],
  }[event.key];
  if (move && !event.altKey) {
    event.preventDefault();
    select(at.row + move[0], at.column + move[1]);
  }
});
filter.addEventListener("input", applyFilter);
filter.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") grid.focus();
});
addEventListener("keydown", event => {
  if (event.key === "/" && event.target !== filter) {
    event.preventDefault();
    filter.focus();
  }
});
addEventListener("resize", () => {
  layOut();
  draw();
});
for (const state of Object.keys(states)) {
  legend.appendChild(element("button", state, "", { type: "button", value: state })).addEventListener("click", () => {
    onlyState = onlyState === state ? "" : state;
    applyFilter();
  });
}
applyFilter();
