#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/market/revisions.h"
#include "core/service/context.h"
#include "core/store/requests.h"

namespace ballast::service {

/// The ImportPricesRequest message documents each field.
struct ImportOptions {
  std::string source;
  bool dry_run = false;
  bool replace = false;
  market::SundayDates sundays = market::SundayDates::ask;
};

struct ImportResult {
  const market::ImportPlan& plan;
  bool stored;
  std::int64_t price_revision;  ///< The new revision, or the current one if nothing was stored.
};

/// One import, whose series arrive in pieces and are then stored all at once.
class PriceImport {
 public:
  explicit PriceImport(const Context& context) : context_(context), memory_(context.megabytes.reserve(0)) {}

  /// Throws TooLarge as soon as a limit is passed, and InvalidInput if the piece contradicts an earlier one.
  void add(market::SeriesToImport piece);

  /// Stores what has changed as a new revision. This uses up the pieces.
  [[nodiscard]] EncodedReply commit(const store::Call& call, const ImportOptions& options) &&;

 private:
  const Context& context_;
  Quota::Reservation memory_;
  std::map<std::string, market::SeriesToImport> series_;
  std::size_t rows_ = 0;
};

}  // namespace ballast::service
