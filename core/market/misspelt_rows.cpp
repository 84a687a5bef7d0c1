#include "core/market/misspelt_rows.h"

#include <algorithm>
#include <span>
#include <string>

#include "core/base/errors.h"
#include "core/base/spelling.h"
#include "core/base/text.h"

namespace ballast::market {
namespace {

/// A series is a few rows of another if that has this many times as many.
constexpr std::size_t kFewRowsFactor = 3;
/// Each search costs a pass over the import's names, so in a very large one only the shortest series get one.
constexpr std::size_t kMostSearches = 200;
/// Few assets move further than this in a month, and the prices of unrelated ones are seldom so near.
constexpr double kLargestStep = 1.25;

/// Whether the `few` rows lie in the gaps of the `many`. With `at_ends`, they may also lie just before or after them.
bool fills_gaps(std::span<const Row> few, std::span<const Row> many, bool at_ends) {
  struct Marked {
    Row row;
    bool is_few;
  };
  std::vector<Marked> rows;
  for (const Row& row : many) rows.push_back({row, false});
  for (const Row& row : few) rows.push_back({row, true});
  std::ranges::stable_sort(rows, {}, [](const Marked& marked) { return marked.row.date; });
  if (!at_ends && (rows.front().is_few || rows.back().is_few)) return false;
  return std::ranges::adjacent_find(rows, [](const Marked& a, const Marked& b) {
           const double step = b.row.adjusted / a.row.adjusted;
           return a.is_few != b.is_few &&
                  (a.row.date == b.row.date || b.row.date - a.row.date > longest_step(Frequency::monthly) ||
                   step > kLargestStep || step * kLargestStep < 1);
         }) == rows.end();
}

}  // namespace

void check_no_misspelt_rows(const PriceHistory& history, const std::vector<SeriesToImport>& incoming) {
  std::vector<const SeriesToImport*> added;
  for (const SeriesToImport& series : incoming) {
    if (!series.rows.empty() && !history.find(series.name)) added.push_back(&series);
  }
  std::ranges::stable_sort(added, {}, [](const SeriesToImport* series) { return series->rows.size(); });
  for (const SeriesToImport* few : std::span(added).first(std::min(added.size(), kMostSearches))) {
    for (const SeriesToImport& many : incoming) {
      if (many.rows.size() < kFewRowsFactor * few->rows.size() || many.kind != few->kind) continue;
      SpellingSearch search(few->name);
      search.consider(many.name);
      // One contract follows another under a name that differs in a letter, so such a name must lie within the history.
      if (!search.likely() || !fills_gaps(few->rows, many.rows, search.variant().has_value())) continue;
      const std::string date = ballast::to_string(few->rows.front().date);
      throw InvalidInput("INVALID_NAME",
                         "{} has prices only on dates that {} lacks, such as {}, and they fit there; spell them alike "
                         "if they are one asset, and otherwise import them apart",
                         quote(few->name), quote(many.name), date)
          .with("asset", few->name)
          .with("date", date)
          .with("suggestion", many.name);
    }
  }
}

}  // namespace ballast::market
