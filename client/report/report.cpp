#include "client/report/report.h"

#include <cmath>
#include <format>

#include <google/protobuf/json/json.h>

#include "client/files/text_file.h"
#include "core/base/embedded.h"
#include "core/base/errors.h"

namespace ballast::report {
namespace {

/// No chart shows more, and it makes the file a third of the size.
void round_all(google::protobuf::RepeatedField<double>& values) {
  for (double& value : values) value = std::round(value * 1e6) / 1e6;
}

/// Nothing in it can end the script element that holds it.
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

template <class Visit>
void each_month(const v1::BacktestResult& result, const Visit& visit) {
  for (const v1::StrategyResult& strategy : result.results()) {
    for (int p = 0; p < strategy.portfolios_size(); ++p) {
      const std::string start = std::format("{},{}", files::csv_text(strategy.strategy()), p + 1);
      for (int month = 0; month < strategy.portfolios(p).monthly_returns_size(); ++month)
        visit(start, strategy.portfolios(p), result.portfolios(p), month);
    }
  }
}

}  // namespace

void write_html(v1::BacktestResult result, std::ostream& out) {
  for (v1::StrategyResult& strategy : *result.mutable_results()) {
    for (v1::StrategyResult& portfolio : *strategy.mutable_portfolios()) {
      round_all(*portfolio.mutable_weights());
      round_all(*portfolio.mutable_monthly_returns());
      portfolio.clear_monthly_traded();
    }
  }
  const std::string data = as_script_data(result);
  EmbeddedFiles parts = report_files();
  parts["data"] = data;
  // The page names each part as {{name}}.
  std::string_view page = parts.at("report.html");
  for (std::size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const std::size_t close = page.find("}}", open);
    out << page.substr(0, open) << parts.at(page.substr(open + 2, close - open - 2));
    page.remove_prefix(close + 2);
  }
  out << page;
}

void write_returns(const v1::BacktestResult& result, std::ostream& out) {
  out << "strategy,portfolio,date,return,traded\n";
  each_month(result, [&](const std::string& start, const v1::StrategyResult& path, const v1::Portfolio&, int month) {
    out << std::format("{},{},{},{}\n", start, result.dates(month + 1), path.monthly_returns(month),
                       path.monthly_traded(month));
  });
}

void write_weights(const v1::BacktestResult& result, std::ostream& out) {
  out << "strategy,portfolio,date,asset,weight\n";
  each_month(result,
             [&](const std::string& start, const v1::StrategyResult& path, const v1::Portfolio& portfolio, int month) {
               for (int i = 0; i < portfolio.assets_size(); ++i) {
                 out << std::format("{},{},{},{}\n", start, result.dates(month), files::csv_text(portfolio.assets(i)),
                                    path.weights(month * portfolio.assets_size() + i));
               }
             });
}

}  // namespace ballast::report
