"use strict";
// What every part of the report uses: its data, its menus, and the list of what is drawn.
//
// #data is the BacktestResult, #series has the statistics that chart_series.h describes, and #text the words and tables
// that the terminal shows too. Users' text reaches the page only through textContent, and the charts only through
// escapeHtml(), since Plotly reads some HTML in its labels.

const byId = (id) => document.getElementById(id);
const [data, series, text] = ["data", "series", "text"].map((id) => JSON.parse(byId(id).textContent));
const severalPortfolios = data.portfolios.length > 1;

/** The yardstick, and then the other strategies. */
const entries = text.entries.map((entry) => {
  const isBenchmark = entry.index < 0;
  const result = isBenchmark ? data.benchmark : data.results[entry.index];
  const comparison = data.benchmark ? result.against_benchmark : result.against_equal_weight;
  return {
    ...entry, isBenchmark, result, comparison,
    series: isBenchmark ? series.benchmark : series.strategies[entry.index],
    verdict: comparison?.verdict.replace("VERDICT_", "").toLowerCase(),
  };
});
const [yardstick, ...others] = entries;
/** Those that have weights, with the user's own first. */
const strategies = data.benchmark ? others : [...others, yardstick];
const nameOf = (entry) => entry.name;

const sum = (values) => values.reduce((a, b) => a + b, 0);

/** As format_figure() in score_tables.h. */
function formatFigure(value, { percent, decimals }) {
  if (!Number.isFinite(value)) return text.missing;
  return (percent ? 100 * value : value).toFixed(decimals).replace(/^-(?=[0.]*$)/, "") + (percent ? "%" : "");
}

function portfolioName({ assets }, index) {
  return `${index + 1}. ${assets.slice(0, 4).join(", ")}${assets.length > 4 ? ", …" : ""}`;
}

function add(parent, tag, content = "", className = "") {
  const node = parent.appendChild(document.createElement(tag));
  node.textContent = content;
  if (className) node.className = className;
  return node;
}

/**
 * Fills a menu, and returns a function that gives the chosen item.
 *
 * The choice is kept in the history entry, and is back before anything is drawn. A browser's own restoring is turned
 * off, since it comes after the drawing and fires no event.
 */
function menu(id, items, label, initial = 0) {
  const select = byId(id);
  select.setAttribute("autocomplete", "off");
  items.forEach((item, i) => add(select, "option", label(item, i)));
  const kept = history.state?.[id];
  select.selectedIndex = kept < items.length ? kept : initial;
  select.parentElement.hidden = items.length < 2;
  select.addEventListener("change", () => history.replaceState({ ...history.state, [id]: select.selectedIndex }, ""));
  return () => items[select.selectedIndex];
}

const figures = [];

/** Draws a figure now, whenever one of the named menus changes, and whenever the page's width does. */
function figure(draw, ...menuIds) {
  figures.push(draw);
  for (const id of menuIds) byId(id).addEventListener("change", draw);
  draw();
}

let drawnWidth = document.body.clientWidth;

function fitToWidth() {
  if (document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  for (const draw of figures) draw();
}

addEventListener("resize", fitToWidth);
for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    document.body.classList.toggle("printing", event === "beforeprint");
    fitToWidth();
  });
}
