"use strict";
// The tables. None scrolls, so that no figure is cut off on a phone or left out of a print.

const ROWS_BEFORE_FOLD = 60;
const LONGEST_UNBROKEN_WORD = 16;

/** Adds a table of the given columns of `rows`, of which the first has the headings. */
function addTable(parent, [headings, ...rows], columns, { yardstickRow, yardstickColumn }) {
  const table = add(parent, "table");
  table.style.maxWidth = `${300 + 130 * columns.length}px`; // so that few columns stay near their names
  const addCell = (row, tag, content, column) => {
    // A long name may break after its punctuation.
    const cell = add(row, tag, "", column === yardstickColumn ? "yardstick" : "");
    for (const piece of tag === "th" ? content.split(/(?<=[:,=])/) : [content]) {
      if (cell.hasChildNodes()) add(cell, "wbr");
      cell.append(piece);
    }
    return cell;
  };
  const head = add(add(table, "thead"), "tr");
  for (const column of columns) {
    const isLong = headings[column].split(/[ :,=-]/).some((word) => word.length > LONGEST_UNBROKEN_WORD);
    addCell(head, "th", headings[column], column).classList.toggle("long", isLong);
  }
  const body = add(table, "tbody");
  rows.forEach((cells, i) => {
    const row = add(body, "tr");
    row.classList.toggle("yardstick", i === yardstickRow);
    row.classList.toggle("beyond-fold", i >= ROWS_BEFORE_FOLD);
    for (const column of columns) addCell(row, column ? "td" : "th", cells[column], column);
  });
  return table;
}

/** The columns in as few blocks as fit the parent, of about the same size. Each starts with the `repeated` ones. */
function blocksOfColumns(parent, rows, repeated) {
  const trial = addTable(parent, rows, [...rows[0].keys()], {});
  trial.style.width = "min-content";
  trial.querySelectorAll(".beyond-fold").forEach((row) => row.classList.remove("beyond-fold"));
  const widths = [...trial.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
  trial.remove();
  const rest = [...widths.keys()].slice(repeated.length);
  for (let count = 1; ; ++count) {
    const size = Math.ceil(rest.length / count);
    const blocks = Array.from({ length: size ? Math.ceil(rest.length / size) : 1 },
      (_, i) => [...repeated, ...rest.slice(i * size, (i + 1) * size)]);
    if (size <= 1 || blocks.every((block) => sum(block.map((column) => widths[column])) <= parent.clientWidth)) return blocks;
  }
}

/** Draws `rows` in place of what `parent` holds. The names, and the yardstick's column if any, are in every block. */
function drawTable(parent, rows, marks = {}) {
  parent.replaceChildren();
  for (const columns of blocksOfColumns(parent, rows, marks.yardstickColumn ? [0, marks.yardstickColumn] : [0])) {
    addTable(parent, rows, columns, marks);
  }
  const folded = rows.length - 1 > ROWS_BEFORE_FOLD && !parent.dataset.unfolded;
  parent.classList.toggle("folded", folded);
  if (!folded) return;
  add(parent, "button", `Show all ${rows.length - 1} rows`).addEventListener("click", () => {
    parent.dataset.unfolded = "true";
    drawTable(parent, rows, marks);
  });
}

function addLegend(section, { columns, rows }) {
  const legend = add(section, "dl");
  const explain = (term, meaning) => {
    const line = add(legend, "div");
    add(line, "dt", `${term}: `);
    add(line, "dd", `${meaning}.`);
  };
  for (const { heading, meaning } of columns) if (meaning) explain(heading, meaning);
  if (rows.flat().includes(text.missing)) explain(text.missing, "There is no such figure, as for a ratio with no denominator");
}

function writeScoreTables() {
  for (const section of document.querySelectorAll("[data-table]")) {
    const table = text.tables.find(({ id }) => id === section.dataset.table);
    if (!table) {
      section.remove();
      continue;
    }
    add(section, "h2", table.title);
    if (severalPortfolios && table.id !== "falls") add(section, "p", "Means over the portfolios.", "lead");
    const holder = add(section, "div");
    holder.id = table.id;
    addLegend(section, table);
    figure(() => drawTable(holder, [["", ...table.columns.map(({ heading }) => heading)], ...table.rows], { yardstickRow: 0 }));
  }
}

function writePortfolioTable() {
  if (!severalPortfolios) return;
  const score = menu("portfolio-score", text.scores, ({ heading }) => heading);
  const scoresOf = (entry, p) => entry.result.portfolios[entry.isBenchmark ? 0 : p];
  const cell = (entry, p) => {
    const { field } = score();
    if (scoresOf(entry, p).failed_portfolios) return "failed";
    // The result has a zero for these where it has no figure.
    const isMissing = field === "forecast_volatility" ? entry.isBenchmark
      : ["active_return", "tracking_error"].includes(field) && scoresOf(yardstick, p).failed_portfolios;
    return isMissing ? text.missing : formatFigure(scoresOf(entry, p)[field], score());
  };
  figure(() => drawTable(byId("portfolios"), [
    ["Portfolio", ...entries.map(nameOf)],
    ...data.portfolios.map((portfolio, p) => [portfolioName(portfolio, p), ...entries.map((entry) => cell(entry, p))]),
  ], { yardstickColumn: 1 }), "portfolio-score");
}
