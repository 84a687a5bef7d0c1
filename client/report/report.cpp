#include "client/report/report.h"

#include <algorithm>
#include <cmath>

#include <google/protobuf/json/json.h>
#include <nlohmann/json.hpp>

#include "client/report/chart_series.h"
#include "client/report/narrative.h"
#include "client/report/score_tables.h"
#include "core/base/embedded.h"
#include "core/base/errors.h"

namespace ballast::report {
namespace {

/// Rounds to six decimals. No chart shows more, and it makes the data a third of the size.
void round_all(google::protobuf::RepeatedField<double>& values) {
  for (double& value : values) value = std::round(value * 1e6) / 1e6;
}

/// Escapes every "<", so that no name can end the script element around the JSON.
std::string as_script_data(std::string_view json) {
  std::string safe;
  for (const char c : json) safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return safe;
}

/// The result without the monthly figures that the charts' series stand for.
std::string result_json(v1::BacktestResult result) {
  const auto shrink = [](v1::StrategyResult& strategy) {
    for (v1::StrategyResult& portfolio : *strategy.mutable_portfolios()) {
      round_all(*portfolio.mutable_weights());
      portfolio.clear_monthly_returns();
      portfolio.clear_monthly_traded();
      portfolio.clear_monthly_drawdowns();
    }
  };
  std::ranges::for_each(*result.mutable_results(), shrink);
  if (result.has_benchmark()) shrink(*result.mutable_benchmark());
  std::string json;
  google::protobuf::json::PrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_fields_with_no_presence = true;
  if (!google::protobuf::json::MessageToJsonString(result, &json, options).ok())
    throw InternalError("INTERNAL", "the result cannot be written as JSON");
  return json;
}

/// The words and tables that the terminal shows too.
nlohmann::json text_of(const v1::BacktestResult& result) {
  const Conclusion conclusion = conclusion_of(result);
  nlohmann::json text = {{"headline", conclusion.headline},
                         {"detail", conclusion.detail},
                         {"terms", terms_of(result)},
                         {"warning", result.simulated() ? kSimulatedWarning : ""},
                         {"cautions", cautions_of(result)},
                         {"yardstick", yardstick_name(result)},
                         {"missing", kMissing},
                         {"basic", has_only_basic_scores(result)}};
  for (const Entry& entry : entries_of(result))
    text["entries"].push_back({{"name", entry.name}, {"index", entry.index}, {"description", describe(result, entry)}});
  for (const Score& score : scores_of(result)) {
    text["scores"].push_back(
        {{"field", score.field}, {"heading", score.heading}, {"percent", score.percent}, {"decimals", score.decimals}});
  }
  for (const Table& table : score_tables(result)) {
    nlohmann::json columns;
    for (const Column& column : table.columns)
      columns.push_back({{"heading", column.heading}, {"meaning", column.meaning}});
    text["tables"].push_back({{"id", table.id}, {"title", table.title}, {"columns", columns}, {"rows", table.rows}});
  }
  return text;
}

}  // namespace

void write_html(v1::BacktestResult result, std::ostream& out) {
  const std::string series = chart_series(result).dump();  // It has numbers and fixed keys only, so needs no escaping.
  const std::string text =
      as_script_data(text_of(result).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  const std::string data = as_script_data(result_json(std::move(result)));
  EmbeddedFiles parts = report_files();
  parts["data"] = data;
  parts["series"] = series;
  parts["text"] = text;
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
