"use strict";
// Writes the report's words, and then draws its tables and charts.

function writeConclusion() {
  byId("headline").textContent = text.headline;
  byId("warning").textContent = text.warning;
  byId("conclusion").textContent = text.detail;
  byId("terms").textContent = text.terms;
  for (const caution of [...text.cautions, ...data.notes]) add(byId("cautions"), "li", caution);
  for (const node of document.querySelectorAll("[data-yardstick]")) node.textContent = text.yardstick;
  for (const node of document.querySelectorAll(severalPortfolios ? "[data-single]" : "[data-several]")) node.remove();
}

function writeVerdicts() {
  for (const entry of entries) {
    const item = add(byId("verdicts"), "li", "", entry.verdict);
    add(item, "strong", entry.name);
    item.append(` — ${entry.description}. `);
    const verdict = entry === yardstick ? "the yardstick, which the others are compared with" : entry.comparison.summary;
    add(item, "span", `${verdict.replace(/^./, (first) => first.toUpperCase())}.`, "verdict");
  }
}

function writeProvenance() {
  const models = data.results.flatMap((result) => result.models.map((model) => {
    const used = model.model_id ? `model ${model.model_id}` : "models retrained on the way";
    return `${result.strategy} used ${used}, with prices up to ${model.last_seen_date}.`;
  }));
  byId("provenance").textContent = [`Job ${data.job_id}, price revision ${data.price_revision}.`, ...models].join(" ");
}

writeConclusion();
writeVerdicts();
writeProvenance();
drawnWidth = document.body.clientWidth; // The words may have brought a scroll bar.
writeScoreTables();
drawDifferences();
drawGrowth();
drawFalls();
drawRollingSharpe();
drawStress();
drawHoldings();
drawWeightSpread();
drawLatents();
drawLosses();
writePortfolioTable();
fitToWidth();
