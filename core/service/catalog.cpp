#include "core/service/catalog.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/service/ids.h"
#include "core/store/models.h"
#include "core/store/prices.h"

namespace ballast::service {
namespace {

constexpr std::size_t kModelCacheBytes = std::size_t{256} << 20U;

}  // namespace

std::optional<std::int64_t> Snapshot::serving_model(const std::string& name) const {
  const auto found = serving.find(name);
  return found == serving.end() ? std::nullopt : std::optional(found->second);
}

std::int64_t Snapshot::model_id(const std::string& name_or_id, const std::string& algorithm) const {
  if (is_id(name_or_id)) return parse_id("the model's id", name_or_id);
  if (const auto id = serving_model(name_or_id)) return *id;
  const auto no_model = [&] {
    return Refused("NO_MODEL", "no model is serving as {}", quote(name_or_id)).with("name", name_or_id);
  };
  if (algorithm.empty()) throw no_model();
  throw no_model().with("algorithm", algorithm);
}

std::shared_ptr<const Snapshot> Catalog::current() {
  return database_.autocommit([&](store::Session& session) { return current(session); });
}

std::shared_ptr<const Snapshot> Catalog::current(store::Session& session) {
  const store::Version stored = store::read_version(session);
  const std::scoped_lock lock(prices_mutex_);
  if (stored.epoch != latest_->version.epoch) {
    const std::scoped_lock others(earlier_mutex_, models_mutex_);
    earlier_.reset();
    models_.clear();
    latest_ = std::make_shared<Snapshot>(store::Version{.epoch = stored.epoch});
  }
  if (stored.revision <= latest_->version.revision && stored.promotion <= latest_->version.promotion) return latest_;
  auto next = std::make_shared<Snapshot>(*latest_);
  if (stored.revision > next->version.revision) {
    next->prices = store::load_prices(session, next->prices, stored.revision);
    next->version.revision = stored.revision;
  }
  // The serving models are read after the version, so they may be newer than it says. A decision that is made from
  // them is then refused by the store, and made again.
  next->serving = store::serving_models(session);
  next->version.promotion = std::max(stored.promotion, next->version.promotion);
  return latest_ = std::move(next);
}

std::shared_ptr<const Snapshot> Catalog::cached() {
  const std::scoped_lock lock(prices_mutex_);
  return latest_;
}

std::shared_ptr<const market::PriceHistory> Catalog::prices_at(std::int64_t revision) {
  return database_.autocommit([&](store::Session& session) { return prices_at(session, revision); });
}

std::shared_ptr<const market::PriceHistory> Catalog::prices_at(store::Session& session, std::int64_t revision) {
  const std::shared_ptr<const Snapshot> snapshot = current(session);
  const std::int64_t latest = snapshot->version.revision;
  if (revision == latest) return {snapshot, &snapshot->prices};
  if (revision < 0 || revision > latest)
    throw NotFound("UNKNOWN_REVISION", "there is no price revision {}; the latest is {}", revision, latest);
  const std::scoped_lock lock(earlier_mutex_);
  if (!earlier_ || earlier_->revision() > revision) earlier_ = std::make_shared<market::PriceHistory>();
  if (earlier_->revision() < revision)
    earlier_ = std::make_shared<market::PriceHistory>(store::load_prices(session, *earlier_, revision));
  return earlier_;
}

void Catalog::apply_revision(const market::PriceHistory& base, market::PriceHistory next) {
  const std::scoped_lock lock(prices_mutex_);
  if (&base != &latest_->prices) return;
  const store::Version version{base.revision() + 1, latest_->version.promotion, latest_->version.epoch};
  latest_ = std::make_shared<Snapshot>(version, std::move(next), latest_->serving);
}

strategy::ModelHandle Catalog::model(std::int64_t id) {
  const auto has_id = [id](const auto& entry) { return entry.first.id == id; };
  {
    const std::scoped_lock lock(models_mutex_);
    if (const auto found = std::ranges::find_if(models_, has_id); found != models_.end()) {
      models_.splice(models_.begin(), models_, found);
      return found->first;
    }
  }
  const auto [row, bytes] = database_.autocommit([&](store::Session& session) {
    return std::pair(store::get_model(session, id), store::load_checkpoint(session, id));
  });
  strategy::ModelHandle handle{id, row.name, row.algorithm, row.last_seen, learn::load_model(learn::decode(bytes))};
  const std::scoped_lock lock(models_mutex_);
  models_.remove_if(has_id);
  models_.emplace_front(handle, bytes.size());
  std::size_t total = 0;
  models_.remove_if([&](const auto& entry) { return (total += entry.second) > kModelCacheBytes; });
  return handle;
}

strategy::ModelLookup Catalog::lookup(std::shared_ptr<const Snapshot> snapshot) {
  return [this, snapshot = std::move(snapshot)](const std::string& name_or_id, const std::string& algorithm) {
    return model(snapshot->model_id(name_or_id, algorithm));
  };
}

}  // namespace ballast::service
