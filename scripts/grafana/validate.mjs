// Holds dashboards to the types of Grafana's own schema package. A key that Grafana does not know is an error.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { createGenerator } from "ts-json-schema-generator";

const ajv = new Ajv({ strict: false, allErrors: true });

function validator(file, type) {
  const path = fileURLToPath(new URL(`node_modules/@grafana/schema/dist/types/raw/${file}_types.gen.d.ts`, import.meta.url));
  return ajv.compile(createGenerator({ path, skipTypeCheck: true }).createSchema(type));
}

const dashboardOf = validator("dashboard/x/dashboard", "Dashboard");
const charts = {
  timeseries: "composable/timeseries/panelcfg/x/TimeSeriesPanelCfg",
  trend: "composable/trend/panelcfg/x/TrendPanelCfg",
};
const optionsOf = Object.fromEntries(Object.entries(charts).map(([kind, file]) => [kind, validator(file, "Options")]));
const styleOf = validator(charts.timeseries, "FieldConfig");

for (const file of process.argv.slice(2)) {
  const check = (validate, value) => {
    if (validate(value)) return;
    console.error(`${file}: ${ajv.errorsText(validate.errors)}`);
    process.exitCode = 1;
  };
  const dashboard = JSON.parse(readFileSync(file, "utf8"));
  check(dashboardOf, dashboard);
  for (const panel of dashboard.panels.filter((one) => one.type in charts)) {
    check(optionsOf[panel.type], panel.options);
    check(styleOf, panel.fieldConfig.defaults.custom ?? {});
  }
}
