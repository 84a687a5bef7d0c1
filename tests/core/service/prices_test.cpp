#include <gmock/gmock.h>

#include "ballast/v1/market_data_service.pb.h"
#include "core/service/price_amendments.h"
#include "core/service/price_queries.h"
#include "core/service/status.h"
#include "server/common/convert.h"
#include "tests/support/service.h"

namespace ballast::service {
namespace {

using server::parse;
using test::day;
using test::weekdays;
using testing::ElementsAre;

class Prices : public test::ServiceTest {
 protected:
  std::vector<double> adjusted_closes(const PriceQuery& query) {
    const PricePage page = get_prices(context, query);
    std::vector<double> closes;
    for (const market::Row& row : page.slices.at(0).rows) closes.push_back(row.adjusted);
    return closes;
  }

  const market::SeriesToImport first_week{.name = "A", .rows = weekdays(day("2023-01-02"), {100, 101, 102, 103, 104})};
  const market::SeriesToImport second_week{.name = "A", .rows = weekdays(day("2023-01-09"), {105, 106})};
};

TEST_F(Prices, AnImportJoinsItsPiecesAndStoresThemOnce) {
  const store::Call request{"ops", "monday", 1};
  const auto dry_run = parse<v1::ImportPricesResponse>(import_series({first_week}, {.dry_run = true}, request));
  EXPECT_EQ(dry_run.rows_added(), 5);
  EXPECT_FALSE(dry_run.stored());

  const EncodedReply reply = import_series({second_week, first_week}, {.source = "a.csv"}, request);
  EXPECT_EQ(parse<v1::ImportPricesResponse>(reply).rows_added(), 7);
  EXPECT_EQ(catalog.cached()->version.revision, 1);
  EXPECT_EQ(import_series({second_week, first_week}, {.source = "a.csv"}, request), reply);
  EXPECT_FALSE(parse<v1::ImportPricesResponse>(import_series({first_week})).stored());
  EXPECT_THAT(list_revisions(context, {}),
              ElementsAre(testing::Field(&store::Revision::description, "imported 'a.csv'")));
  EXPECT_THAT(adjusted_closes({.from = day("2023-01-06"), .to = day("2023-01-09")}), ElementsAre(104, 105));
  EXPECT_EQ(megabytes.used(), 0);
}

TEST_F(Prices, PiecesThatContradictEachOtherAreRefused) {
  market::SeriesToImport in_euros = second_week;
  in_euros.currency = "EUR";
  EXPECT_FAILS(import_series({first_week, in_euros}), "INVALID_PRICE", "'A'");
}

TEST_F(Prices, AnUndoIsANewRevisionAndAnotherProgramSeesEveryRevision) {
  import_series({first_week});
  import_series({second_week});
  EXPECT_EQ(parse<v1::Revision>(undo_revision(context, {"ops"}, 2)).price_revision(), 3);
  EXPECT_THAT(adjusted_closes({}), ElementsAre(100, 101, 102, 103, 104));
  Catalog other(database);
  for (const auto& [revision, rows] : {std::pair(2, 7U), std::pair(1, 5U), std::pair(3, 5U)})
    EXPECT_EQ(other.prices_at(revision)->get("A")->rows().size(), rows) << revision;
  EXPECT_FAILS(other.prices_at(4), "UNKNOWN_REVISION");
}

TEST_F(Prices, AssetsAreListedInPagesByName) {
  import_market(3);
  const AssetPage first = list_assets(context, "", 2);
  EXPECT_EQ(first.series.size(), 2U);
  EXPECT_EQ(first.next_name, "SIM03");
  const AssetPage last = list_assets(context, first.next_name, 2);
  ASSERT_EQ(last.series.size(), 1U);
  EXPECT_EQ(last.series[0]->name(), "SIM03");
  EXPECT_EQ(last.next_name, "");
}

TEST_F(Prices, TheStatusCountsAQuarantinedAssetUntilItsPriceIsAccepted) {
  std::vector<market::Row> rows = test::rows_of(test::small_market(), "SIM01");
  for (market::Row& row : rows) {
    if (row.date >= day("2023-11-01")) row.adjusted /= 4;
  }
  import_series({{.name = "SPLIT", .rows = rows}, first_week});
  const PriceStatus status = get_status(context).prices;
  EXPECT_EQ(status.series, 2);
  EXPECT_EQ(status.last_date, day("2023-12-29"));
  EXPECT_EQ(status.quarantined_assets, 1);

  EXPECT_FAILS(accept_prices(context, {"ops"}, {.asset = "SPLIT", .all = true}), "INVALID_ARGUMENT");
  const auto revision = parse<v1::Revision>(accept_prices(context, {"ops"}, {"SPLIT", day("2023-11-01")}));
  EXPECT_EQ(revision.description(), "accepted SPLIT 2023-11-01");
  EXPECT_EQ(get_status(context).prices.quarantined_assets, 0);
}

}  // namespace
}  // namespace ballast::service
