"use strict";
// Draws the report from the BacktestResult in #data and the statistics in #series, which chart_series.h describes.
// Users' text reaches the page only through textContent, and the charts only through escapeHtml(), since Plotly reads
// some HTML in its labels.

const data = JSON.parse(document.getElementById("data").textContent);
const series = JSON.parse(document.getElementById("series").textContent);
const results = data.results;
const months = data.dates.length - 1;
const verdictOf = (result) => result.against_equal_weight.verdict.replace("VERDICT_", "").toLowerCase();
const baseline = results.find((result) => verdictOf(result) === "baseline");
const others = results.filter((result) => result !== baseline);
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#8c6d31", "#b2182b", "#5f9ea0"];
const colour = (result) => (result === baseline ? "#333a44" : PALETTE[others.indexOf(result) % PALETTE.length]);
const nameOf = (result) => (result === baseline ? "1/N" : result.strategy) + (result.in_sample ? " (in sample)" : "");
const escapeHtml = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const seriesOf = (result) => series.strategies[results.indexOf(result)];

const percent = (value, digits = 1) => `${(100 * value).toFixed(digits)}%`;
const fixed = (digits) => (value) => value.toFixed(digits);
const count = (n, noun, plural = `${noun}s`) => `${n} ${n === 1 ? noun : plural}`;
const SCORES = [
  ["sharpe", "Sharpe ratio", fixed(3)],
  ["sortino", "Sortino ratio", fixed(3)],
  ["annual_return", "Return", percent],
  ["log_return", "Log return, whole period", fixed(3)],
  ["volatility", "Volatility of monthly returns", percent],
  ["daily_volatility", "Volatility of daily returns", percent],
  ["forecast_volatility", "Volatility as forecast", percent],
  ["max_drawdown", "Maximum drawdown", percent],
  ["cvar", "Mean loss, worst 5% of months", percent],
  ["traded_per_month", "Traded each month", percent],
  ["cost_per_year", "Costs paid", (value) => percent(value, 2)],
  ["effective_assets", "Effective number of assets", fixed(1)],
];

const sum = (values) => values.reduce((a, b) => a + b, 0);

function add(parent, tag, text = "", className = "") {
  const node = (typeof parent === "string" ? document.getElementById(parent) : parent).appendChild(document.createElement(tag));
  node.textContent = text;
  node.className = className;
  return node;
}

function fillTable(id, corner, rows) {
  document.getElementById(id).replaceChildren();
  const head = add(add(id, "thead"), "tr");
  for (const text of [corner, ...results.map(nameOf)]) add(head, "th", text.replace(/([:,])/g, "$1\u200b"));
  const body = add(id, "tbody");
  for (const [label, ...cells] of rows) {
    const row = add(body, "tr");
    add(row, "th", label);
    for (const cell of cells) add(row, "td", cell);
  }
}

/** Fills a menu, and returns a function that gives the chosen item. */
function menu(id, items, label, redraw) {
  const select = document.getElementById(id);
  items.forEach((item, i) => add(select, "option", label(item, i)));
  select.parentElement.hidden = items.length < 2;
  select.parentElement.style.display = items.length < 2 ? "none" : "";
  select.addEventListener("change", redraw);
  return () => items[select.selectedIndex];
}

const section = (chart) => document.querySelector(`[data-chart=${chart}]`);

function plot(where, traces, layout = {}) {
  const parent = typeof where === "string" ? section(where) : where;
  const node = parent.querySelector(".chart") ?? add(parent, "div", "", "chart");
  const axis = { gridcolor: "#eceff2", zerolinecolor: "#9aa4b1", automargin: true, fixedrange: true };
  const { height = 380, ...rest } = layout;
  node.style.height = `${height}px`;
  Plotly.react(node, traces, {
    margin: { l: 8, r: 8, t: 8, b: 28 },
    font: { family: "system-ui, Helvetica, Arial, sans-serif", size: 12, color: "#1c2530" },
    legend: { orientation: "h", x: 0, y: -0.1, yanchor: "top", traceorder: "normal" },
    hovermode: "x unified",
    ...rest,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  }, { responsive: true, displayModeBar: false });
}

const line = (result, x, y) => ({
  x, y, name: escapeHtml(nameOf(result)), mode: "lines",
  line: { color: colour(result), width: 2, dash: result === baseline ? "dot" : "solid" },
});
const wrapped = (result) => escapeHtml(nameOf(result)).replace(/([:,])/g, "$1<br>");

function writeSummary() {
  const named = (verdict) => others.filter((result) => verdictOf(result) === verdict).map(nameOf);
  const [better, worse] = [named("better"), named("worse")];
  const some = (names) => (names.length > 2 ? `${names.length} strategies` : names.join(" and "));
  let headline = better.length ? `${some(better)} did better than 1/N` : "No strategy did reliably better than 1/N";
  if (worse.length) headline += `; ${some(worse)} did worse`;
  document.getElementById("headline").textContent = others.length ? headline : "Equal weights (1/N)";

  const sizes = [...new Set(data.portfolios.map((portfolio) => portfolio.assets.length))].sort((a, b) => a - b);
  document.getElementById("terms").textContent = [
    `${data.dates[0]} to ${data.dates.at(-1)} (${count(months, "month")})`,
    `${count(data.portfolios.length, "portfolio")} of ${sizes.length > 1 ? `${sizes[0]} to ` : ""}${count(sizes.at(-1), "asset")}`,
    ...(data.currency ? [`in ${data.currency}`] : []),
    `costs of ${data.cost_bps} bp`,
    data.lag_days ? `trades ${count(data.lag_days, "trading day")} after each decision` : "trades at the decision's close",
    data.cash_series ? `cash earns ${data.cash_series}` : "cash earns nothing",
  ].join(" · ");
  const models = results.flatMap((result) => result.models.map(
    (model) => `${result.strategy} used ${model.model_id ? `model ${model.model_id}` : "models retrained on the way"}, with prices up to ${model.last_seen_date}.`));
  document.getElementById("provenance").textContent = [`Job ${data.job_id}, price revision ${data.price_revision}.`, ...models].join(" ");

  for (const result of others) {
    const item = add("verdicts", "li", "", verdictOf(result));
    add(item, "strong", nameOf(result));
    item.append(` — ${result.against_equal_weight.summary}.`);
  }
}

function writeCautions() {
  const caution = (text) => add("cautions", "li", text);
  for (const result of results) {
    if (result.in_sample) caution(`${result.strategy} is in sample: its model had seen some of these prices, which flatters it.`);
    if (!result.failures.length) continue;
    const first = result.failures[0];
    caution(`${nameOf(result)}: ${count(result.failed_months, "month")} kept the old holdings for want of a decision, and ` +
      `${count(result.failed_portfolios, "portfolio")} could not start. The first, on ${first.date}: ${first.message}`);
  }
  if (baseline.late_listings || baseline.delistings) {
    caution(`${count(baseline.late_listings, "asset")} joined late, and ${baseline.delistings} left and were sold at their last price.`);
  }
  data.notes.forEach(caution);
}

function writeTables() {
  fillTable("scores", "", SCORES.map(([key, label, show]) => [label, ...results.map((result) => show(result[key]))]));
  const draw = () => {
    const [key, , show] = score();
    fillTable("portfolios", "Portfolio", data.portfolios.map((portfolio, p) => [
      `${p + 1}. ${portfolio.assets.slice(0, 4).join(", ")}${portfolio.assets.length > 4 ? ", …" : ""}`,
      ...results.map((result) => (result.portfolios[p].failed_portfolios ? "failed" : show(result.portfolios[p][key]))),
    ]));
  };
  const score = menu("portfolio-score", SCORES, (item) => item[1], draw);
  draw();
}

function drawDifferences() {
  const tested = others.filter((result) => verdictOf(result) !== "too_short");
  if (!tested.length) return section("difference").remove();
  plot("difference", tested.map((result) => {
    const gap = result.against_equal_weight;
    return {
      x: [gap.sharpe_difference], y: [wrapped(result)], mode: "markers", name: "", marker: { size: 10, color: colour(result) },
      error_x: { array: [gap.upper - gap.sharpe_difference], arrayminus: [gap.sharpe_difference - gap.lower], color: colour(result) },
    };
  }), { height: 70 + 46 * tested.length, showlegend: false, hovermode: "closest",
        xaxis: { rangemode: "tozero", zerolinewidth: 2, hoverformat: "+.3f" }, yaxis: { type: "category", autorange: "reversed" } });
}

function drawPerformance() {
  const band = (result) => [seriesOf(result).growth_low, seriesOf(result).growth_high].map((y, i) => ({
    x: data.dates, y, mode: "lines", line: { width: 0 },
    fill: i ? "tonexty" : "none", fillcolor: `${colour(result)}22`, showlegend: false, hoverinfo: "skip",
  }));
  const several = data.portfolios.length > 1;
  const draw = () => plot("growth", [
    ...(several ? [baseline, banded()].filter(Boolean).flatMap(band) : []),
    ...results.map((result) => line(result, data.dates, seriesOf(result).growth)),
  ], { height: 440, yaxis: { type: "log", hoverformat: ".2f", tickformat: ".3~r" } });
  const banded = menu("band-strategy", several ? others : [], nameOf, draw);
  draw();

  plot("drawdown", results.map((result) => line(result, data.dates, seriesOf(result).drawdown)),
    { yaxis: { tickformat: ".0%", hoverformat: ".1%" } });
  document.getElementById("window").textContent = series.sharpe_window;
  plot("rolling", results.map((result) => line(result, data.dates.slice(series.sharpe_window), seriesOf(result).rolling_sharpe)),
    { yaxis: { hoverformat: ".2f" } });
}

function drawWeights() {
  const MOST = 15;
  const draw = () => {
    const { assets } = portfolio();
    const { weights } = strategy().portfolios[data.portfolios.indexOf(portfolio())];
    const columns = assets.map((name, i) => ({ name, y: weights.filter((_, k) => k % assets.length === i) }));
    columns.sort((a, b) => sum(b.y.map(Math.abs)) - sum(a.y.map(Math.abs)));
    const rest = columns.length > MOST ? columns.splice(MOST - 1) : [];
    if (rest.length) columns.push({ name: `${rest.length} others`, y: rest[0].y.map((_, t) => sum(rest.map((column) => column.y[t]))), grey: true });
    plot("weights", columns.map(({ name, y, grey }, i) => ({
      type: "bar", x: data.dates.slice(0, months).map((date) => date.slice(0, 7)), y, name: escapeHtml(name), xperiod: "M1",
      marker: { color: grey ? "#c9ced6" : PALETTE[i % PALETTE.length] + (i < PALETTE.length ? "dd" : "77") },
    })), { height: 420, barmode: "relative", bargap: 0, showlegend: true, yaxis: { tickformat: ".0%", hoverformat: ".1%" } });
  };
  const strategy = menu("weights-strategy", [...others, baseline], nameOf, draw);
  const portfolio = menu("weights-portfolio", data.portfolios, (one, p) => `${p + 1}. ${one.assets.slice(0, 3).join(", ")}, …`, draw);
  draw();

  plot("boxes", results.map((result) => {
    const [lowerfence, q1, median, q3, upperfence] = seriesOf(result).weight_quartiles.map((value) => [value]);
    return { type: "box", orientation: "h", y: [wrapped(result)], name: "", marker: { color: colour(result) },
             lowerfence, q1, median, q3, upperfence };
  }), { height: 70 + 46 * results.length, showlegend: false, hovermode: "closest",
        xaxis: { tickformat: ".0%", hoverformat: ".1%" }, yaxis: { type: "category", autorange: "reversed" } });
}

function drawRegime() {
  const learned = results.filter((result) => result.regimes.length);
  if (!learned.length) return section("regime").remove();
  const draw = () => {
    const { regimes } = strategy();
    const x = data.dates.slice(0, regimes.length);
    const traces = regimes[0].latent_mean.map((_, k) => ({
      x, y: regimes.map((regime) => regime.latent_mean[k]), name: `latent ${k + 1}`, mode: "lines",
      line: { width: 1.2, color: PALETTE[k % PALETTE.length] },
    }));
    if (regimes[0].label) {
      traces.push({ x, y: regimes.map((regime) => regime.stress), name: "stress (right)", yaxis: "y2", mode: "lines",
                    fill: "tozeroy", fillcolor: "#a82a2218", line: { width: 2.5, color: "#a82a22" } });
    }
    plot("regime", traces, { yaxis: { hoverformat: ".2f" },
      yaxis2: { overlaying: "y", side: "right", range: [0, 1], dtick: 0.25, tickmode: "linear", showgrid: false, automargin: true, fixedrange: true, hoverformat: ".2f" } });
  };
  const strategy = menu("regime-strategy", learned, nameOf, draw);
  draw();
}

function drawLosses() {
  const learned = results.filter((result) => result.losses.length);
  if (!learned.length) return section("losses").remove();
  const panels = add(section("losses"), "div", "", "panels");
  const draw = () => {
    panels.replaceChildren();
    const { losses } = strategy();
    const topic = (curve) => curve.name.replace("validation_", "");
    const topics = [...new Set(losses.map(topic))].map((name) => [name, add(panels, "div")]);
    for (const [name, panel] of topics) {
      plot(panel, losses.filter((curve) => topic(curve) === name).map((curve) => ({
        x: curve.steps, y: curve.values, mode: "lines", name: curve.name === name ? "training" : "validation",
        line: { width: 1.5, color: PALETTE[curve.name === name ? 0 : 1] },
      })), { height: 240, showlegend: true, margin: { l: 8, r: 8, t: 30, b: 24 },
             title: { text: name === "score" ? "score (higher is better)" : name, font: { size: 13 }, x: 0.02 } });
    }
  };
  const strategy = menu("losses-strategy", learned, nameOf, draw);
  draw();
}

writeSummary();
writeCautions();
writeTables();
drawDifferences();
drawPerformance();
drawWeights();
drawRegime();
drawLosses();
