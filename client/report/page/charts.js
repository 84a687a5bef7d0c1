"use strict";
// The charts of performance and of the models.

const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#8c6d31", "#b2182b", "#5f9ea0"];
// The labels' thresholds, as in core/forecast/forecaster.h.
const CALM_BELOW = 0.3;
const STRESSED_ABOVE = 0.7;

const escapeHtml = (name) => name.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const colourOf = (entry) => (entry === yardstick ? "#333a44" : PALETTE[others.indexOf(entry) % PALETTE.length]);
const chartSection = (chart) => document.querySelector(`[data-chart=${chart}]`);

/** Draws a chart as wide as `parent`, and returns its node. The legend is the page's own, so it never scrolls. */
function plot(parent, traces, { height = 340, legend = true, ...layout } = {}) {
  const node = parent.querySelector(".chart") ?? add(parent, "div", "", "chart");
  const axis = { gridcolor: "#eceff2", zerolinecolor: "#9aa4b1", automargin: true, fixedrange: true };
  Plotly.react(node, traces.map((trace) => ({ ...trace, name: escapeHtml(trace.name ?? "") })), {
    width: parent.clientWidth, height, showlegend: false, hovermode: "x unified", hoverlabel: { namelength: -1 },
    margin: { l: 8, r: 16, t: 8, b: 28 },
    font: { family: "system-ui, Helvetica, Arial, sans-serif", size: 12, color: "#1c2530" },
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  }, { displayModeBar: false });
  parent.querySelector(".key")?.remove();
  if (legend) addKey(parent, node, traces);
  return node;
}

/** A legend in which a click hides or shows a trace. */
function addKey(parent, chart, traces) {
  const key = add(parent, "div", "", "key");
  traces.forEach((trace, i) => {
    if (!trace.name) return;
    const item = add(key, "button");
    const { color, dash } = trace.line ?? trace.marker;
    add(item, "i").style.borderTop = `${trace.line ? 3 : 10}px ${{ dot: "dotted", dash: "dashed" }[dash] ?? "solid"} ${color}`;
    item.append(trace.name);
    item.addEventListener("click", () => Plotly.restyle(chart, { visible: !item.classList.toggle("off") }, [i]));
  });
}

/** The yardstick is dotted, and lines are dashed once the colours repeat. */
function lineOf(entry, x, y) {
  const dash = entry === yardstick ? "dot" : others.indexOf(entry) < PALETTE.length ? "solid" : "dash";
  return { x, y, name: entry.name, mode: "lines", line: { color: colourOf(entry), width: entry === yardstick ? 2.5 : 1.8, dash } };
}

/** Plots a row for each of `rows`, as tall as its name needs. `traceOf` gives an entry's trace, without its `y`. */
function plotRows(section, rows, traceOf, xaxis) {
  // A name may take a third of the width, at about seven pixels a character, and breaks after its punctuation.
  const linePattern = new RegExp(`.{1,${Math.floor(section.clientWidth / 21)}}(?:[:,]|$)|[^:,]+[:,]?`, "g");
  const names = rows.map(({ name }) => name.match(linePattern).map(escapeHtml));
  const heights = names.map((lines) => 12 + 16 * lines.length);
  const middles = heights.map((height, row) => sum(heights.slice(0, row)) + height / 2);
  plot(section, rows.map((entry, row) => ({ ...traceOf(entry), y: [middles[row]], hoverinfo: "x" })), {
    height: 40 + sum(heights), legend: false, hovermode: "closest", xaxis,
    yaxis: { tickvals: middles, ticktext: names.map((lines) => lines.join("<br>")), range: [sum(heights), 0], zeroline: false },
  });
}

function drawDifferences() {
  const tested = others.filter(({ verdict }) => !["too_short", "no_risk"].includes(verdict));
  if (!tested.length) return chartSection("difference").remove();
  figure(() => plotRows(chartSection("difference"), tested, (entry) => {
    const { sharpe_difference: difference, lower, upper } = entry.comparison;
    return {
      x: [difference], mode: "markers", marker: { size: 10, color: colourOf(entry) },
      error_x: { array: [upper - difference], arrayminus: [difference - lower], color: colourOf(entry) },
    };
  }, { rangemode: "tozero", zerolinewidth: 2, hoverformat: "+.3f" }));
}

function drawGrowth() {
  const band = (entry) => [entry.series.growth_low, entry.series.growth_high].map((y, i) => ({
    x: data.dates, y, mode: "lines", line: { width: 0 }, fill: i ? "tonexty" : "none", fillcolor: `${colourOf(entry)}22`, hoverinfo: "skip",
  }));
  const banded = menu("band-strategy", severalPortfolios ? others : [], nameOf);
  figure(() => plot(chartSection("growth"), [
    ...(severalPortfolios ? [yardstick, banded()].filter((entry) => entry && !entry.isBenchmark).flatMap(band) : []),
    ...entries.map((entry) => lineOf(entry, data.dates, entry.series.growth)),
  ], { height: 380, yaxis: { type: "log", hoverformat: ".2f", tickformat: ".3~r" } }), "band-strategy");
}

function drawFalls() {
  if (text.basic) byId("fall-basis").textContent = "How far each month end was below the highest month end before it.";
  figure(() => plot(chartSection("drawdown"), entries.map((entry) => lineOf(entry, data.dates, entry.series.drawdown)),
    { height: 300, xaxis: { hoverformat: "%b %Y" }, yaxis: { tickformat: ".1~%", hoverformat: ".1%" } }));
}

function drawRollingSharpe() {
  const dates = data.dates.slice(series.sharpe_window);
  if (dates.length < 2) return chartSection("rolling").remove();
  byId("window").textContent = series.sharpe_window;
  figure(() => plot(chartSection("rolling"), entries.map((entry) => lineOf(entry, dates, entry.series.rolling_sharpe)),
    { height: 300, yaxis: { hoverformat: ".2f" } }));
}

function drawWeightSpread() {
  figure(() => plotRows(chartSection("boxes"), strategies, (entry) => {
    const [lowerfence, q1, median, q3, upperfence] = entry.series.weight_quartiles.map((value) => [value]);
    return { type: "box", orientation: "h", width: 16, marker: { color: colourOf(entry) }, lowerfence, q1, median, q3, upperfence };
  }, { tickformat: ".1~%", hoverformat: ".1%" }));
}

/** Draws one of the strategies that pass `has`, as its menu chooses. The section goes if there is none. */
function drawForChosenStrategy(chart, has, draw) {
  const candidates = strategies.filter(({ result }) => has(result));
  if (!candidates.length) return chartSection(chart).remove();
  const chosen = menu(`${chart}-strategy`, candidates, nameOf);
  figure(() => draw(chartSection(chart), chosen().result), `${chart}-strategy`);
}

function drawStress() {
  const band = (name, y0, y1, fillcolor, textposition) => ({
    type: "rect", layer: "below", xref: "paper", x0: 0, x1: 1, y0, y1, fillcolor, line: { width: 0 }, label: { text: name, textposition },
  });
  drawForChosenStrategy("stress", ({ regimes }) => regimes.some((regime) => "stress" in regime), (section, { regimes }) => {
    plot(section, [{
      x: data.dates.slice(0, regimes.length), y: regimes.map(({ stress }) => stress ?? null), name: "stress", mode: "lines",
      line: { width: 2, color: "#1c2530" },
    }], {
      height: 260, legend: false, yaxis: { range: [0, 1], tickvals: [0, CALM_BELOW, 0.5, STRESSED_ABOVE, 1], hoverformat: ".2f" },
      shapes: [band("calm", 0, CALM_BELOW, "#17693a22", "bottom left"), band("stressed", STRESSED_ABOVE, 1, "#a82a2222", "top left")],
    });
  });
}

function drawLatents() {
  const countOf = (regimes) => Math.max(0, ...regimes.map((regime) => regime.latent_mean.length));
  drawForChosenStrategy("latents", ({ regimes }) => countOf(regimes), (section, { regimes }) => {
    plot(section, Array.from({ length: countOf(regimes) }, (_, k) => ({
      x: data.dates.slice(0, regimes.length), y: regimes.map((regime) => regime.latent_mean[k] ?? null), name: `latent ${k + 1}`,
      mode: "lines", line: { width: 1.2, color: PALETTE[k % PALETTE.length] },
    })), { height: 260, yaxis: { hoverformat: ".2f" } });
  });
}

function drawLosses() {
  const topicOf = (curve) => curve.name.replace("validation_", "");
  drawForChosenStrategy("losses", ({ losses }) => losses.length, (section, { losses }) => {
    section.querySelector(".panels")?.remove();
    const panels = add(section, "div", "", "panels");
    // Every panel is in the grid before any is measured.
    for (const [topic, curves, panel] of [...Map.groupBy(losses, topicOf)].map((group) => [...group, add(panels, "div")])) {
      plot(panel, curves.map((curve) => ({
        x: curve.steps, y: curve.values, mode: "lines", name: curve.name === topic ? "training" : "validation",
        line: { width: 1.5, color: PALETTE[curve.name === topic ? 0 : 1] },
      })), { height: 200, margin: { l: 8, r: 8, t: 30, b: 24 },
             title: { text: escapeHtml(topic === "score" ? "score (higher is better)" : topic), font: { size: 13 }, x: 0.02 } });
    }
  });
}
