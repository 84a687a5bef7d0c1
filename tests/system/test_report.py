"""The HTML report, in a browser."""

import re
from functools import cache

import pandas as pd
import pytest
from browser import chromium
from conftest import TEN
from report_market import MANY, MARKUP, PERIOD, TWELVE, load_market

from harness import running

PHONE = 390


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture(scope="module")
def report(page):
    """Opens one of the reports below, and returns its result."""
    with running() as stack:
        load_market(stack)
        (stack.home / "failing.txt").write_text("W00,W01,W02\nYOUNG1,YOUNG2\nW03,GONE,HALTED\n")
        (stack.home / "seventy.txt").write_text("".join(f"{name},NOISY1\n" for name in MANY))
        (stack.home / "markup.csv").write_text(f"asset,weight\n{MARKUP[1]},1\n")
        options = {
            "better": ("min-variance", "--assets", "STEADY,NOISY1,NOISY2"),
            "failed": ("hrp", "--portfolios", stack.home / "failing.txt"),
            "shorts": ("min-variance:shorts=true", "--assets", ",".join(MANY)),
            "twelve": (*TWELVE, "--random", 5, "--size", 6),
            "seventy": ("inverse-volatility", "--portfolios", stack.home / "seventy.txt"),
            "simulated": ("hrp", "min-variance", "--assets", TEN),
            "benchmark": ("hrp", "--random", 2, "--size", 4, "--benchmark", stack.home / "benchmark.csv"),
            "markup": ("hrp", "--assets", ",".join(MARKUP), "--benchmark", stack.home / "markup.csv"),
            "dip": ("equal-weight", "--assets", "DIP,RISING"),
        }

        @cache
        def result_of(name):
            return stack.json(
                "backtest", "--strategy", *options[name], *PERIOD, "--report", stack.home / f"{name}.html"
            )

        def open_report(name, width=1200):
            result = result_of(name)
            page.open(stack.home / f"{name}.html", width)
            return result

        yield open_report


def table(page, name):
    """{row: {column: text}}, over all the blocks that the table is split into."""
    cells = "[...node.rows].map((row) => [...row.cells].map((cell) => cell.textContent))"
    found = {}
    for headings, *rows in page.each(f"#{name} table", cells):
        for label, *row in rows:
            found.setdefault(label, {}).update(zip(headings[1:], row, strict=True))
    return found


def traces(page, chart):
    (drawn,) = page.each(f"[data-chart={chart}] .chart", "node.data")
    return {trace["name"]: trace for trace in drawn if trace["name"]}


def click_first_bar(page):
    """Returns the lines of its label."""
    page.click("[data-chart=weights] .point")
    page.wait_for("[data-chart=weights] .hoverlayer text")
    return page.each("[data-chart=weights] .hoverlayer text", "node.textContent")


def weights_held(result, strategy=0, portfolio=0):
    """By the month in which they were held."""
    assets = result["portfolios"][portfolio]["assets"]
    weights = pd.Series(result["results"][strategy]["portfolios"][portfolio]["weights"]).to_numpy()
    return pd.DataFrame(weights.reshape(-1, len(assets)), [date[:7] for date in result["dates"][1:]], assets)


def number(text):
    return float(text.removesuffix("%"))


def cut_off(page):
    """The cells and charts that are hidden in part, by their own box or by the page's edge."""
    is_cut = (
        "node.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 0.5 || "
        "(node.cellIndex >= 0 && node.scrollWidth > node.clientWidth + 1)"
    )
    return [text for text in page.each("th, td, .main-svg", f"({is_cut}) && node.outerHTML.slice(0, 80)") if text]


def test_weights_are_labelled_with_the_month_in_which_they_were_held(page, report):
    result = report("simulated")
    bars = traces(page, "weights")["SIM01"]
    assert (result["dates"][0], bars["x"][0], bars["x"][-1]) == ("2021-01-29", "2021-02", "2023-12")
    assert bars["y"] == pytest.approx(list(weights_held(result)["SIM01"]), abs=1e-6)
    assert click_first_bar(page)[0] == "Feb 2021"
    assert list(table(page, "holdings")["SIM01"]) == ["Feb 2021"]


def test_every_holding_of_a_chosen_month_is_listed_with_its_change(page, report):
    held = 100 * weights_held(report("shorts"))
    page.choose("holdings-month", "Mar 2022")
    rows = table(page, "holdings")
    assert sorted(rows) == MANY
    for asset, row in rows.items():
        before, now = held.loc["2022-02":"2022-03", asset]
        expected = {"Mar 2022": now, "Feb 2022": before, "Change": now - before}
        assert {heading: number(text) for heading, text in row.items()} == pytest.approx(expected, abs=0.0052)
    page.each("#holdings button", "node.click()")
    assert all(page.each("#holdings tr", "node.checkVisibility()"))


def test_shorts_are_drawn_below_zero_and_do_not_cancel_longs(page, report):
    held = weights_held(report("shorts"))
    bars = pd.DataFrame({name: trace["y"] for name, trace in traces(page, "weights").items()})
    assert {"56 others, long", "56 others, short"} < set(bars)
    assert held.min().min() < 0
    assert list(bars.clip(upper=0).sum(axis=1)) == pytest.approx(list(held.clip(upper=0).sum(axis=1)), abs=1e-4)


def test_twelve_strategies_are_ranked_alike_by_the_table_and_the_chart(page, report):
    result = report("twelve")
    years = (pd.Timestamp(result["dates"][-1]) - pd.Timestamp(result["dates"][0])).days / 365.25
    lines = traces(page, "growth")
    scores = table(page, "scores")
    assert list(scores) == list(lines) == ["1/N", *TWELVE]
    for name, one in zip([*TWELVE, "1/N"], result["results"], strict=True):
        assert lines[name]["y"][-1] == pytest.approx((1 + one["annual_return"]) ** years)
        assert scores[name]["Return a year"] == f"{one['annual_return']:z.1%}"
    assert len({(line["line"]["color"], line["line"]["dash"]) for line in lines.values()}) == 13
    assert "median" not in page.text("main").lower()


def test_menus_and_figures_agree_after_back(page, report):
    def shown():
        charts = page.each(".chart", "node.data.map((trace) => trace.y)")
        return page.each("select", "node.value"), page.each("table"), charts

    report("failed")
    defaults = shown()
    page.choose("weights-strategy", "1/N")
    page.choose("weights-portfolio", "3. GONE, HALTED, W03")
    page.choose("holdings-month", "Jun 2021")
    page.choose("portfolio-score", "Volatility")
    chosen = shown()
    assert all(one != other for one, other in zip(chosen, defaults, strict=True))
    page.leave_and_come_back()
    assert shown() == chosen


@pytest.mark.parametrize("name", ["seventy", "twelve"])
def test_a_print_has_every_row_and_column_within_the_paper(page, report, name, tmp_path):
    result = report(name)
    page.each("*", "node.scrollTop = 1000")
    assert not any(page.each("body :not(select)", "node.scrollTop > 0")), "nothing but the page scrolls"
    page.run("addEventListener('beforeprint', () => { window.printedWidth = drawnWidth; })")
    page.print(tmp_path / "report.pdf")
    assert page.run("[printedWidth, drawnWidth]") == [680, 1000]

    page.call("Emulation.setEmulatedMedia", media="print")
    try:
        page.run("dispatchEvent(new Event('beforeprint'))")
        assert all(page.each("tr", "node.checkVisibility()"))
        assert cut_off(page) == []
        rows = table(page, "portfolios").values()
        assert [len(row) for row in rows] == [len(result["results"])] * len(result["portfolios"])
    finally:
        page.call("Emulation.setEmulatedMedia", media="")


@pytest.mark.parametrize("name", ["twelve", "markup", "failed"])
def test_on_a_phone_no_figure_is_cut_and_every_table_shows_the_yardstick(page, report, name):
    report(name)
    tables = page.each("div:has(> table)", "node.id")
    wide = [table(page, one) for one in tables]
    page.resize(PHONE)
    assert [table(page, one) for one in tables] == wide
    assert cut_off(page) == []
    assert page.run("document.documentElement.scrollWidth") <= PHONE
    yardsticks = page.each("div:not(#holdings) > table", "node.querySelector('th.yardstick, .yardstick th').innerText")
    assert set(yardsticks) == {"Benchmark" if name == "markup" else "1/N"}


def test_the_report_says_first_which_did_best_and_that_it_could_be_luck(page, report):
    result = report("simulated")
    best = max(result["results"], key=lambda one: one["sharpe"])
    name = best["strategy"].replace("equal-weight", "1/N")
    assert re.fullmatch(rf"{name} did best, but its lead over \S+ could be luck", page.text("h1"))
    assert f"{best['sharpe']:.3f}" in page.text("#conclusion")


def test_a_better_verdict_is_said_to_be_unlikely_to_be_luck(page, report):
    comparison = report("better")["results"][0]["against_equal_weight"]
    assert comparison["verdict"] == "VERDICT_BETTER"
    assert page.text("h1") == "min-variance did best, and its lead over 1/N is unlikely to be luck"
    assert comparison["summary"][1:] in page.text("#verdicts .better")


def test_each_strategy_and_score_is_explained_in_a_line(page, report):
    report("twelve")
    lines = page.each("#verdicts li")
    assert [line.split(" — ")[0] for line in lines] == ["1/N", *TWELVE]
    assert "The same weight in every asset" in lines[0]
    assert "The least variance" in lines[3]
    assert "does not know" not in "".join(lines)
    for name in ("scores", "active", "trading", "detail"):
        explained = [line.split(": ")[0] for line in page.each(f"[data-table={name}] dl div")]
        assert set(table(page, name)["1/N"]) <= set(explained)


def test_simulated_prices_are_said_to_be_so(page, report):
    report("simulated")
    assert "SIMULATED" in page.text("header")
    report("better")
    assert "simulated" not in page.text("body").lower()


def test_a_failed_portfolio_is_shown_as_failed_beside_delistings_and_halts(page, report):
    result = report("failed")
    cautions = page.text("#cautions")
    assert "1/N, hrp: 1 portfolio could not start" in cautions
    assert "delisted" in cautions
    assert "halted" in cautions
    after = result["results"][0]["annual_return_after_delisting_losses"]
    assert table(page, "scores")["hrp"]["Return with delisting losses"] == f"{after:.1%}"
    assert table(page, "portfolios")["2. YOUNG1, YOUNG2"] == {"1/N": "failed", "hrp": "failed"}
    page.choose("weights-portfolio", "2. YOUNG1, YOUNG2")
    assert "could not start" in page.text("#weights-failure")
    assert page.each("[data-chart=weights] .chart, #holdings", "node.checkVisibility()") == [False, False]
    page.choose("weights-portfolio", "1. W00, W01, W02")
    assert sorted(traces(page, "weights")) == sorted(table(page, "holdings")) == ["W00", "W01", "W02"]


def test_a_benchmark_is_the_yardstick_of_the_verdicts_tables_and_charts(page, report):
    result = report("benchmark")
    assert "the benchmark" in page.text("h1").lower()
    for name in ("scores", "active", "years", "crises", "falls"):
        assert list(table(page, name)) == ["Benchmark", "hrp", "1/N"]
    for chart in ("growth", "drawdown", "rolling"):
        assert list(traces(page, chart)) == ["Benchmark", "hrp", "1/N"]
    assert traces(page, "drawdown")["Benchmark"]["y"][1:] == pytest.approx(
        [-fall for fall in result["benchmark"]["portfolios"][0]["monthly_drawdowns"]]
    )
    differences = [[one["against_benchmark"]["sharpe_difference"]] for one in result["results"]]
    assert page.each("[data-chart=difference] .chart", "node.data.map((trace) => trace.x)") == [differences]
    assert result["results"][1]["against_benchmark"]["summary"][1:] in page.each("#verdicts li")[2]
    assert table(page, "active")["Benchmark"]["Information ratio"] == "n/a"
    assert {row["Benchmark"] for row in table(page, "portfolios").values()} == {f"{result['benchmark']['sharpe']:.3f}"}


def test_the_drawdown_is_on_daily_prices_and_a_missing_ratio_is_not_zero(page, report):
    (result,) = report("dip")["results"]
    assert result["max_drawdown"] == 0
    assert number(table(page, "scores")["1/N"]["Drawdown"]) == pytest.approx(12, abs=0.5)
    assert min(traces(page, "drawdown")["1/N"]["y"]) == pytest.approx(-result["daily_max_drawdown"])
    fall = table(page, "falls")["1/N"]
    assert (fall["Peak"], fall["Trough"], fall["Regained"]) == ("2022-06-06", "2022-06-13", "2022-06-20")
    assert table(page, "detail")["1/N"]["Sortino ratio"] == "n/a"


def test_names_that_look_like_markup_stay_text(page, report):
    report("markup")
    assert sorted(table(page, "holdings")) == sorted(page.each("[data-chart=weights] .key button")) == sorted(MARKUP)
    assert MARKUP[1] in page.text("#verdicts")
    hovered = "".join(click_first_bar(page))
    assert all(name in hovered for name in MARKUP)
    assert page.each("img") == []


def test_every_chart_is_drawn_with_stress_alone_and_the_model_in_an_appendix(page, shared, tmp_path):
    command = ("backtest", "--strategy", "nsrdmm", "hrp", "--random", 2, "--size", 3, *PERIOD)
    regimes = shared.json(*command, "--report", tmp_path / "r.html")["results"][0]["regimes"]
    page.open(tmp_path / "r.html")
    charts = {part: page.each(f"{part} [data-chart]", "node.dataset.chart") for part in ("main", "#appendix")}
    assert charts == {
        "main": ["difference", "growth", "drawdown", "rolling", "stress", "weights"],
        "#appendix": ["boxes", "latents", "losses"],
    }
    assert all(page.each("[data-chart]", "node.querySelector('.trace path[d^=M]') !== null"))
    (stress,) = traces(page, "stress").values()
    assert stress["y"] == [regime["stress"] for regime in regimes]
    (bands,) = page.each("[data-chart=stress] .chart", "node.layout.shapes")
    assert [(band["y0"], band["y1"]) for band in bands] == [(0, 0.3), (0.7, 1)]
    assert page.each("[data-chart=stress] .shape-label-text", "node.textContent") == ["calm", "stressed"]
