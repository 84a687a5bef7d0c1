#include "tests/support/database.h"

#include <gmock/gmock.h>

#include "core/store/migrations.h"
#include "core/store/prices.h"
#include "core/store/requests.h"
#include "core/store/tokens.h"
#include "core/store/version.h"
#include "tests/support/expect.h"

namespace ballast::store {
namespace {

using test::day;
using Store = test::DatabaseTest;

TEST_F(Store, ATransactionThatThrowsWritesNothingAndAutocommitKeepsEachStatement) {
  const auto write_and_throw = [](Session& session) {
    add_token(session, {.name = "desk"}, "digest");
    throw Refused("STOP", "the test stops here");
  };
  EXPECT_FAILS(database.transaction(write_and_throw), "STOP");
  EXPECT_EQ(sql("SELECT count(*) FROM tokens"), "0");
  EXPECT_FAILS(database.autocommit(write_and_throw), "STOP");
  EXPECT_EQ(sql("SELECT count(*) FROM tokens"), "1");
}

TEST_F(Store, WorkRunsAgainOnANewConnectionIfThePooledOneHasDied) {
  call(add_token, Token{.name = "desk", .role = Role::operate}, "digest");
  ASSERT_EQ(sql("SELECT count(pg_terminate_backend(pid, 60000)) > 0 FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"),
            "t");
  EXPECT_TRUE(database.autocommit(has_operator));
}

TEST_F(Store, OnlyMigrateChecksTheSchemaAndItRefusesANewerOne) {
  const std::string applied = sql("SELECT count(*) FROM migrations");
  migrate(database);
  EXPECT_EQ(sql("SELECT count(*) FROM migrations"), applied);
  sql("INSERT INTO migrations (name) VALUES ('9999_future.sql')");
  EXPECT_EQ(Database(url, 1).autocommit(read_version).revision, 0);
  EXPECT_FAILS(migrate(database), "NEWER_DATABASE", "9999_future.sql");
}

TEST_F(Store, AReplyComesBackByteForByteEvenIfItIsEmpty) {
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  for (const std::string& reply : {every_byte, std::string()}) {
    const Call request{"desk", std::to_string(reply.size()), 7};
    EXPECT_EQ(call(find_reply, request), std::nullopt);
    EXPECT_EQ(call(reply_once, request, [&] { return reply; }), reply);
    EXPECT_EQ(call(reply_once, request, [] { return "a second answer"; }), reply);
  }
}

TEST_F(Store, ARequestIdBelongsToOneCallerAndOneRequest) {
  call(reply_once, Call{"desk", "january", UINT64_MAX}, [] { return "first"; });
  EXPECT_EQ(call(find_reply, Call{"desk", "january", UINT64_MAX}), "first");
  EXPECT_EQ(call(find_reply, Call{"other desk", "january", UINT64_MAX}), std::nullopt);
  EXPECT_FAILS(call(find_reply, Call{"desk", "january", 1}), "REQUEST_ID_REUSED", "january");
  EXPECT_FAILS(call(find_reply, Call{"desk", "two\nlines", 1}), "INVALID_NAME", "request_id");
}

TEST_F(Store, PricesComeBackExactlyAsOfEachRevision) {
  const market::SeriesInfo info{
      .id = 1,
      .name = "A",
      .frequency = market::Frequency::weekly,
      .currency = "EUR",
      .price_only = true,
      .alerts = {{market::AlertKind::jump, day("2020-01-10"), day("2020-01-10"), 2.5, true, false}},
      .multiplier = 0.01,
      .dating = market::Dating::period_start};
  using Changes = std::vector<market::Change>;
  call(add_revision, Revision{.id = 1},
       pack_changes(Changes{{info, {{day("2020-01-03"), 0.1, NAN}, {day("2020-01-10"), 0.25, 7, 900}}}}));
  call(add_revision, Revision{.id = 2},
       pack_changes(Changes{{info, {{day("2020-01-17"), 3, NAN}}, 2, day("2020-01-03")}}));

  const market::PriceHistory first = call(load_prices, market::PriceHistory(), 1);
  EXPECT_EQ(first.get("A")->info(), info);
  const auto adjusted = [](double value) { return testing::Field(&market::Row::adjusted, value); };
  const auto rows = [](const market::PriceHistory& history) {
    const auto stored = history.get("A")->stored_rows();
    return std::vector(stored.begin(), stored.end());
  };
  ASSERT_THAT(rows(first), testing::ElementsAre(adjusted(0.1), adjusted(0.25)));
  EXPECT_TRUE(std::isnan(rows(first)[0].close));
  EXPECT_EQ(rows(first)[1].close, 7);
  EXPECT_EQ(rows(first)[1].volume, 900);
  EXPECT_THAT(rows(call(load_prices, first, 2)), testing::ElementsAre(adjusted(0.2), adjusted(0.25), adjusted(3)));
  EXPECT_EQ(call(read_version).revision, 2);
  EXPECT_THAT(call(list_revisions, Page{.before = 2}), testing::ElementsAre(testing::Field(&Revision::id, 1)));
}

}  // namespace
}  // namespace ballast::store
