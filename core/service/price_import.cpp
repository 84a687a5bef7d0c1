#include "core/service/price_import.h"

#include <future>
#include <optional>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/service/catalog.h"
#include "core/service/idempotency.h"
#include "core/store/prices.h"

namespace ballast::service {
namespace {

constexpr std::size_t kMostRows = 50'000'000;
constexpr std::size_t kMostSeries = 100'000;
/// An estimate of what one row takes at the peak of an import.
constexpr double kMegabytesPerRow = 72e-6;

}  // namespace

void PriceImport::add(market::SeriesToImport piece) {
  rows_ += piece.rows.size() + piece.actions.size();
  if (rows_ > kMostRows || series_.size() >= kMostSeries) {
    throw TooLarge("IMPORT_TOO_LARGE", "an import may have {} prices of {} series; send it in parts", kMostRows,
                   kMostSeries);
  }
  memory_.grow_to(static_cast<double>(rows_) * kMegabytesPerRow);
  const auto [entry, is_new] = series_.try_emplace(piece.name);
  if (is_new) {
    entry->second = std::move(piece);
  } else {
    market::append_piece(entry->second, std::move(piece));
  }
}

EncodedReply PriceImport::commit(const store::Call& call, const ImportOptions& options) && {
  std::shared_ptr<const market::PriceHistory> base;
  std::optional<market::ImportPlan> plan;
  std::optional<market::PriceHistory> next;
  const store::Call recorded_call = options.dry_run ? store::Call{call.caller} : call;
  EncodedReply reply = write_once(context_, recorded_call, [&](store::Session& session) {
    // The pool runs this again if the connection is lost, and by then the first run has used up the pieces.
    if (plan) {
      throw Unavailable("DATABASE_UNAVAILABLE",
                        "the database went away during the import, and nothing was stored; retry it");
    }
    base = context_.catalog.prices_at(session, store::lock_prices(session));
    std::vector<market::SeriesToImport> incoming;
    incoming.reserve(series_.size());
    for (auto& [name, series] : series_) incoming.push_back(std::move(series));
    plan = market::plan_import(*base, std::move(incoming), options.replace, context_.today(), options.sundays);
    if (options.dry_run || plan->changes.empty()) return ImportResult{*plan, false, base->revision()};
    store::Revision revision{.id = base->revision() + 1,
                             .description = options.source.empty() ? "imported" : "imported " + quote(options.source),
                             .caller = call.caller};
    const std::vector<store::PackedChange> packed = store::pack_changes(plan->changes);
    // The history in memory is built while the database writes.
    auto building = std::async(std::launch::async, [&] { return base->with(revision.id, std::move(plan->changes)); });
    store::add_revision(session, revision, packed);
    next = building.get();
    return ImportResult{*plan, true, revision.id};
  });
  if (next) context_.catalog.apply_revision(*base, std::move(*next));
  return reply;
}

}  // namespace ballast::service
