"use strict";
// The chart of weights over time, and the table of one month's holdings.

const MOST_SERIES = 15;
const WEIGHT = { percent: true, decimals: 2 };
// Half of the table's last digit. Less cash than this is what rounding the weights has left.
const LEAST_CASH = 5e-5;

/** A row of weights is set at one date and held until the next, so it belongs to the month of the next. */
const monthsHeld = data.dates.slice(1).map((date) => date.slice(0, 7));
const monthName = (month) => new Date(`${month}-01T00:00Z`).toLocaleDateString("en-US", { month: "short", year: "numeric", timeZone: "UTC" });

/** The largest holdings, and then the rest. Their longs and shorts are summed apart, so that they do not cancel. */
function weightSeries(assets, weights) {
  const held = assets
    .map((name, i) => ({ name, y: monthsHeld.map((_, month) => weights[month * assets.length + i]) }))
    .map((one) => ({ ...one, size: sum(one.y.map(Math.abs)) }))
    .filter(({ size }) => size > 0)
    .sort((a, b) => b.size - a.size);
  const rest = held.length > MOST_SERIES ? held.splice(MOST_SERIES - 1) : [];
  const [longs, shorts] = [Math.max, Math.min].map((side) => monthsHeld.map((_, month) => sum(rest.map(({ y }) => side(y[month], 0)))));
  const hasShorts = shorts.some(Boolean);
  return [
    ...held.map(({ name, y }, i) => ({ name, y, color: PALETTE[i % PALETTE.length] + (i < PALETTE.length ? "dd" : "77") })),
    ...(longs.some(Boolean) ? [{ name: `${rest.length} others${hasShorts ? ", long" : ""}`, y: longs, color: "#c9ced6" }] : []),
    ...(hasShorts ? [{ name: `${rest.length} others, short`, y: shorts, color: "#9aa4b1" }] : []),
  ];
}

/** What was held in the month or the one before, largest first, and then any cash. */
function holdingRows(assets, weights, month) {
  const [before, now] = [month - 1, month].map((row) => (row < 0 ? [] : weights.slice(row * assets.length, (row + 1) * assets.length)));
  const holdings = assets
    .map((name, i) => [name, now[i], before[i]])
    .filter(([, weight, earlier]) => weight || earlier)
    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const cash = [1 - sum(now), month ? 1 - sum(before) : undefined];
  if (cash.some((weight) => Math.abs(weight) >= LEAST_CASH)) holdings.push(["Cash", ...cash]);
  const change = (points) => formatFigure(points, { decimals: 2 }).replace(/^(?=[\d.]*[1-9])/, "+");
  const name = monthName(monthsHeld[month]);
  if (!month) return [["Asset", name], ...holdings.map(([asset, weight]) => [asset, formatFigure(weight, WEIGHT)])];
  return [
    ["Asset", name, monthName(monthsHeld[month - 1]), "Change"],
    ...holdings.map(([asset, weight, earlier]) => [
      asset, formatFigure(weight, WEIGHT), formatFigure(earlier, WEIGHT), change(100 * (weight - earlier))]),
  ];
}

function drawHoldings() {
  const strategy = menu("weights-strategy", strategies, nameOf);
  const portfolio = menu("weights-portfolio", [...data.portfolios.keys()], (p) => portfolioName(data.portfolios[p], p));
  const month = menu("holdings-month", [...monthsHeld.keys()], (i) => monthName(monthsHeld[i]), monthsHeld.length - 1);
  const chosen = () => ({ ...data.portfolios[portfolio()], ...strategy().result.portfolios[portfolio()] });

  figure(() => {
    const { assets, weights, failed_portfolios: failed } = chosen();
    const failure = strategy().result.failures.find((one) => one.portfolio === portfolio() + 1);
    byId("weights-failure").textContent = failed ? `This portfolio could not start${failure ? `: ${failure.message}` : "."}` : "";
    const bars = (failed ? [] : weightSeries(assets, weights)).map(({ name, y, color }) => ({
      type: "bar", x: monthsHeld, y, name, xperiod: "M1", marker: { color },
    }));
    // A tick stands under the middle of the bar that it names.
    const step = [1, 2, 3, 6, 12, 24, 60].find((months) => monthsHeld.length / months <= chartSection("weights").clientWidth / 90) ?? 120;
    const chart = plot(chartSection("weights"), bars, {
      height: 360, barmode: "relative", bargap: 0, yaxis: { tickformat: ".0%", hoverformat: ".1%" },
      xaxis: { type: "date", tickformat: "%b %Y", dtick: `M${step}`, ticklabelmode: "period", tickangle: 0 },
    });
    chart.hidden = Boolean(failed);
    chart.removeAllListeners("plotly_click");
    chart.on("plotly_click", ({ points }) => {
      byId("holdings-month").selectedIndex = points[0].pointIndex;
      byId("holdings-month").dispatchEvent(new Event("change"));
    });
  }, "weights-strategy", "weights-portfolio");

  figure(() => {
    const { assets, weights, failed_portfolios: failed } = chosen();
    byId("holdings-section").hidden = Boolean(failed);
    byId("holdings-owner").textContent = strategy().name + (severalPortfolios ? ` in portfolio ${portfolio() + 1}` : "");
    if (!failed) drawTable(byId("holdings"), holdingRows(assets, weights, month()));
  }, "weights-strategy", "weights-portfolio", "holdings-month");
}
