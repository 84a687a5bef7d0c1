#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ballast/v1/market_data_service.pb.h"
#include "core/market/revisions.h"

namespace ballast::server {

/// Gathers the pieces of an import's series. Throws TooLarge as soon as the limit is passed.
class ImportCollector {
 public:
  void add(const v1::PriceSeries& piece);
  [[nodiscard]] std::vector<market::SeriesToImport> take();
  /// About what storing the rows so far takes at its peak.
  [[nodiscard]] double megabytes() const { return static_cast<double>(rows_) * 64e-6; }

 private:
  std::map<std::string, market::SeriesToImport> series_;
  std::int64_t rows_ = 0;
};

[[nodiscard]] v1::ImportPricesResponse to_message(const market::ImportPlan& plan);
[[nodiscard]] v1::Asset to_message(const market::Series& series);
[[nodiscard]] v1::PriceSeries to_message(const market::SeriesInfo& info, std::span<const market::Row> rows);

}  // namespace ballast::server
