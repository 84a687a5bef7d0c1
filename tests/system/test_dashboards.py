"""deploy/, against the real PostgreSQL and Prometheus of a demo stack."""

import json
import math
import os
import re
import shutil
import subprocess
import urllib.parse
import urllib.request

import psycopg
import pytest
from conftest import LAST, ROOT, TOOLS, simple
from test_chaos import free_address

from harness import BIN, Stack, wait_until

DEPLOY = ROOT / "deploy"
DASHBOARDS = [json.loads(file.read_text()) for file in sorted(DEPLOY.glob("grafana/dashboards/*.json"))]
ALERTS = (DEPLOY / "prometheus/alerts.yml").read_text()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    stack = Stack(folder / "home", {})
    try:
        subprocess.run([BIN / "ballast", "demo", "--keep", stack.home], cwd=folder, capture_output=True, check=True)
        subprocess.run([DEPLOY / "make-secrets.sh", folder / "secrets"], check=True)
        environment = os.environ | {"BALLAST_SECRETS": str(folder / "secrets")}
        subprocess.run([DEPLOY / "postgres/init.sh", stack.database_url], env=environment, check=True)
        stack.run("down")
        stack.up()
        wait_until(lambda: stack.sql("SELECT 1 FROM dashboards.regime, dashboards.performance LIMIT 1"))
        yield stack
    finally:
        stack.run("down")


def targets(source):
    for dashboard in DASHBOARDS:
        for panel in dashboard["panels"]:
            assert (
                f"uid: {panel['datasource']['uid']}\n"
                in (DEPLOY / "grafana/provisioning/datasources/ballast.yml").read_text()
            )
            if panel["datasource"]["uid"] == source:
                yield from ((dashboard, target) for target in panel["targets"])


def test_every_sql_query_returns_data_to_the_read_only_role(demo):
    assert [dashboard["title"] for dashboard in DASHBOARDS] == ["Portfolios", "Regime", "Service", "Training"]
    with psycopg.connect(demo.database_url, user="ballast_dashboards", autocommit=True) as grafana:

        def ask(query, dashboard, chosen):
            years = dashboard["time"]["from"].removeprefix("now-")
            query = query.replace("$__timeFilter(time)", f"time > date '{LAST}' - interval '{years}'")
            return grafana.execute(
                re.sub(r"\$\{(\w+):sqlstring\}", lambda name: f"'{chosen[name[1]]}'", query)
            ).fetchall()

        for dashboard, target in targets("ballast-postgres"):
            chosen = {}
            for variable in dashboard["templating"]["list"]:
                chosen[variable["name"]] = ask(variable["query"], dashboard, chosen)[0][0]
            rows = ask(target["rawSql"], dashboard, chosen)
            assert rows, target["rawSql"]
            assert all(any(cell is not None for cell in column) for column in zip(*rows, strict=True)), target["rawSql"]
        for forbidden in ("SELECT * FROM tokens", "SELECT * FROM decisions", "DELETE FROM dashboards.losses"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                grafana.execute(forbidden)


def test_every_prometheus_query_returns_data_and_the_old_prices_raise_their_alert(demo, tmp_path):
    shutil.copytree(DEPLOY / "prometheus", tmp_path, dirs_exist_ok=True)
    settings = (tmp_path / "prometheus.yml").read_text().replace("15s", "1s")
    settings = settings.replace("/run/secrets", str(demo.home / "run")).replace(
        "server:7412", demo.facts["metrics"].split("/")[2]
    )
    (tmp_path / "prometheus.yml").write_text(settings)
    address = free_address()

    def ask(query):
        url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode(
            {"query": query.replace("$__rate_interval", "1m")}
        )
        try:
            results = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url))["data"][
                "result"
            ]
        except OSError:
            return False
        return any(math.isfinite(float(result["value"][1])) for result in results)

    with subprocess.Popen(
        [TOOLS / "prometheus", f"--web.listen-address={address}", "--log.level=error"], cwd=tmp_path
    ) as prometheus:
        try:
            assets = [asset["asset"] for asset in demo.json("prices", "list")["assets"][:3]]
            wait_until(
                lambda: (
                    demo.allocation.Rebalance(simple(assets=assets))
                    and ask("rate(ballast_calls_total{method='Rebalance'}[1m]) > 0")
                )
            )
            assert [target["expr"] for _, target in targets("ballast-prometheus") if not ask(target["expr"])] == []
            assert [name for name in re.findall(r"ballast_\w+", ALERTS) if not ask(name)] == []
            assert ask(re.search(r"BallastStalePrices\n +expr: (.*)", ALERTS)[1])
        finally:
            prometheus.kill()


def test_the_alerts_pass_promtool_and_each_has_a_test_and_a_runbook_entry():
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    cases = ROOT / "tests/system/alerts_test.yml"
    subprocess.run(["promtool", "test", "rules", cases], check=True)
    for alert in re.findall(r"alert: (\w+)", ALERTS):
        assert f"alertname: {alert}\n" in cases.read_text()
        assert f"\n## {alert}\n" in (ROOT / "docs/runbook.md").read_text()


def test_the_compose_file_and_the_chart_set_only_options_that_exist():
    values = "existingSecret=mine,gpuTrainer.replicas=1,clientCertificates=true"
    chart = subprocess.check_output(
        [TOOLS / "helm", "template", "b", DEPLOY / "helm/ballast", "--set", values], text=True
    )
    assert chart.count("kind: Deployment") == 3
    known = "".join(
        subprocess.check_output([BIN / f"ballast-{name}", "--help"], text=True) for name in ("server", "trainer")
    )
    assert set(re.findall(r"BALLAST_\w+", chart + (DEPLOY / "compose.yml").read_text())) <= set(
        re.findall(r"BALLAST_\w+", known)
    )


def test_shell_completion_and_version():
    def offers(line):
        script = f'eval "$(ballast completion)"; COMP_WORDS=({line}); '
        script += 'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ballast; echo "${COMPREPLY[*]}"'
        return subprocess.check_output(["bash", "-c", script], env={"PATH": f"{BIN}:/usr/bin:/bin"}, text=True).split()

    assert offers("ballast reb") == ["rebalance"]
    assert offers("ballast --json tokens re") == ["revoke"]
    assert offers("ballast rebalance --assets A --hol") == ["--holdings", "--holdings-date"]
    assert offers("ballast rebalance --holdings ''") == []
    for program in ("ballast", "ballast-server", "ballast-trainer"):
        assert re.match(r"\d+\.\d+\.\d+", subprocess.check_output([BIN / program, "--version"], text=True))
