#include "ballast/v1/operations_service.pb.h"
#include "core/service/authenticator.h"
#include "core/service/tokens.h"
#include "server/common/convert.h"
#include "tests/support/service.h"

namespace ballast::service {
namespace {

using store::Role;
using Tokens = test::ServiceTest;

TEST(Quota, ReservationsAddUpAndAreGivenBack) {
  Quota quota("MB", 10);
  {
    Quota::Reservation first = quota.reserve(3.2);
    const Quota::Reservation second = quota.reserve(5);
    EXPECT_EQ(quota.used(), 9);
    EXPECT_FAILS(first.grow_to(6), "OVERLOADED");
    EXPECT_FAILS(quota.reserve(11), "TOO_LARGE");
    first.grow_to(5);
    const Quota::Reservation moved = std::move(first);
    EXPECT_EQ(quota.used(), 10);
  }
  EXPECT_EQ(quota.used(), 0);
}

TEST_F(Tokens, OnlyTheFirstAnswerHasTheSecret) {
  const store::Call request{"ops", "once", 1};
  const CreatedToken first = create_token(context, request, "desk", Role::allocate);
  const CreatedToken retry = create_token(context, request, "desk", Role::allocate);
  EXPECT_EQ(retry.reply, first.reply);
  EXPECT_EQ(retry.secret, std::nullopt);
  EXPECT_EQ(server::parse<v1::Token>(first.reply).secret(), "");
  EXPECT_EQ(list_tokens(context, {}).size(), 1U);

  const store::Token token = Authenticator(database).authenticate(first.secret.value());
  EXPECT_EQ(token.name, "desk");
  EXPECT_NO_THROW(require_role(token, Role::allocate, "Rebalance"));
  EXPECT_FAILS(require_role(token, Role::operate, "ImportPrices"), "ROLE_TOO_LOW", "ImportPrices", "operate");
}

TEST_F(Tokens, ARevocationAppliesAtOnceAndThePrecheckThenForgetsTheToken) {
  register_token(database, {.name = "admin", .role = Role::operate}, "the admin's secret");
  register_token(database, {.name = "desk"}, "secret");
  Authenticator authenticator(database);
  EXPECT_FALSE(authenticator.was_valid("secret"));
  const std::int64_t id = authenticator.authenticate("secret").id;
  std::ignore = revoke_token(context, {"admin"}, id);
  EXPECT_TRUE(authenticator.was_valid("secret"));  // This shows that it does not ask the database.
  EXPECT_FAILS(authenticator.authenticate("secret"), "INVALID_TOKEN");
  EXPECT_FALSE(authenticator.was_valid("secret"));

  register_token(database, {.name = "desk"}, "secret");
  EXPECT_FAILS(authenticator.authenticate("secret"), "INVALID_TOKEN");
  EXPECT_FAILS(revoke_token(context, {"admin"}, authenticator.authenticate("the admin's secret").id), "LAST_OPERATOR");
}

}  // namespace
}  // namespace ballast::service
