#include "client/report/report.h"

#include <cmath>

#include <google/protobuf/json/json.h>

#include "client/report/chart_series.h"
#include "core/base/embedded.h"
#include "core/base/errors.h"

namespace ballast::report {
namespace {

/// Rounds to six decimals. No chart shows more, and it makes the data a third of the size.
void round_all(google::protobuf::RepeatedField<double>& values) {
  for (double& value : values) value = std::round(value * 1e6) / 1e6;
}

/// The result as JSON in which every "<" is escaped, so that no name can end the script element around it.
std::string as_script_data(const v1::BacktestResult& result) {
  std::string json;
  google::protobuf::json::PrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_fields_with_no_presence = true;
  if (!google::protobuf::json::MessageToJsonString(result, &json, options).ok())
    throw InternalError("INTERNAL", "the result cannot be written as JSON");
  std::string safe;
  for (const char c : json) safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return safe;
}

}  // namespace

void write_html(v1::BacktestResult result, std::ostream& out) {
  const std::string series = chart_series(result);  // It has numbers and fixed keys only, and so needs no escaping.
  for (v1::StrategyResult& strategy : *result.mutable_results()) {
    for (v1::StrategyResult& portfolio : *strategy.mutable_portfolios()) {
      round_all(*portfolio.mutable_weights());
      portfolio.clear_monthly_returns();
      portfolio.clear_monthly_traded();
    }
  }
  const std::string data = as_script_data(result);
  EmbeddedFiles parts = report_files();
  parts["data"] = data;
  parts["series"] = series;
  // The page names each part as {{name}}.
  std::string_view page = parts.at("report.html");
  for (std::size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const std::size_t close = page.find("}}", open);
    out << page.substr(0, open) << parts.at(page.substr(open + 2, close - open - 2));
    page.remove_prefix(close + 2);
  }
  out << page;
}

}  // namespace ballast::report
