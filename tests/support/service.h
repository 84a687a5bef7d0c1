#pragma once

#include <string>
#include <vector>

#include "core/service/catalog.h"
#include "core/service/price_import.h"
#include "server/api/reply_codec.h"
#include "server/common/job_codec.h"
#include "tests/support/database.h"
#include "tests/support/markets.h"

namespace ballast::test {

/// The use cases as a server has them, on a fresh database and with the programs' own codecs.
class ServiceTest : public DatabaseTest {
 protected:
  service::EncodedReply import_series(std::vector<market::SeriesToImport> pieces,
                                      const service::ImportOptions& options = {},
                                      const store::Call& caller = {"tester"}) {
    service::PriceImport pending(context);
    for (market::SeriesToImport& piece : pieces) pending.add(std::move(piece));
    return std::move(pending).commit(caller, options);
  }

  /// Stores the first assets of `small_market`, whose last prices are of 2023-12-29.
  void import_market(int assets = 3) {
    std::vector<market::SeriesToImport> series;
    for (const std::string& name : first_names(assets))
      series.push_back({.name = name, .rows = rows_of(small_market(), name)});
    import_series(std::move(series));
  }

  static constexpr int kMegabytes = 1000;
  service::Catalog catalog{database};
  service::Quota megabytes{"MB", kMegabytes};
  const service::Context context{.database = database,
                                 .catalog = catalog,
                                 .replies = server::protobuf_reply_codec(),
                                 .jobs = server::protobuf_job_codec(),
                                 .megabytes = megabytes,
                                 .today = [] { return day("2024-01-01"); },
                                 .max_price_age_days = 4,
                                 .build = "test build"};
};

}  // namespace ballast::test
