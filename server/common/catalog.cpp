#include "server/common/catalog.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/store/prices.h"

namespace ballast::server {
namespace {

constexpr std::size_t kModelCacheBytes = std::size_t{256} << 20U;

}  // namespace

std::shared_ptr<const Snapshot> Catalog::current() {
  return database_.read([&](store::Session& session) { return current(session); });
}

std::shared_ptr<const Snapshot> Catalog::current(store::Session& session) {
  const store::Head head = store::read_head(session);
  const std::scoped_lock lock(prices_mutex_);
  if (head.epoch != latest_->head.epoch) {
    const std::scoped_lock others(earlier_mutex_, models_mutex_);
    earlier_.reset();
    models_.clear();
    latest_ = std::make_shared<Snapshot>(store::Head{.epoch = head.epoch});
  }
  if (head.revision <= latest_->head.revision && head.promotions <= latest_->head.promotions) return latest_;
  auto next = std::make_shared<Snapshot>(*latest_);
  if (head.revision > next->head.revision) {
    next->prices = store::load_prices(session, next->prices, head.revision);
    next->head.revision = head.revision;
  }
  // Read after the head, these may be newer than it says; a decision made from them is then refused and made again.
  next->serving = store::serving_models(session);
  next->head.promotions = std::max(head.promotions, next->head.promotions);
  return latest_ = std::move(next);
}

std::shared_ptr<const Snapshot> Catalog::loaded() {
  const std::scoped_lock lock(prices_mutex_);
  return latest_;
}

std::shared_ptr<const market::PriceHistory> Catalog::prices_at(std::int64_t revision) {
  return database_.read([&](store::Session& session) { return prices_at(session, revision); });
}

std::shared_ptr<const market::PriceHistory> Catalog::prices_at(store::Session& session, std::int64_t revision) {
  const std::shared_ptr<const Snapshot> snapshot = current(session);
  if (revision == snapshot->head.revision) return {snapshot, &snapshot->prices};
  if (revision < 0 || revision > snapshot->head.revision) {
    throw NotFound("UNKNOWN_REVISION", "there is no price revision {}; the latest is {}", revision,
                   snapshot->head.revision);
  }
  const std::scoped_lock lock(earlier_mutex_);
  if (!earlier_ || earlier_->revision() > revision) earlier_ = std::make_shared<market::PriceHistory>();
  if (earlier_->revision() < revision)
    earlier_ = std::make_shared<market::PriceHistory>(store::load_prices(session, *earlier_, revision));
  return earlier_;
}

// Built under the lock, or another thread would notice the revision meanwhile and load a second copy.
void Catalog::adopt(const market::PriceHistory& base, std::vector<market::Change> changes) {
  const std::scoped_lock lock(prices_mutex_);
  const store::Head head{base.revision() + 1, latest_->head.promotions, latest_->head.epoch};
  if (&base != &latest_->prices) return;
  latest_ = std::make_shared<Snapshot>(head, base.with(head.revision, std::move(changes)), latest_->serving);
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
  const auto [row, bytes] = database_.read([&](store::Session& session) {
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
    return model(model_id(*snapshot, name_or_id, algorithm));
  };
}

bool is_id(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::int64_t parse_id(const char* field, const std::string& text) {
  if (!is_id(text) || text.size() > 18)
    throw InvalidInput("INVALID_ARGUMENT", "{} is {}; it must be a whole number", field, quote(text));
  return std::stoll(text);
}

std::int64_t model_id(const Snapshot& snapshot, const std::string& name_or_id, const std::string& algorithm) {
  if (is_id(name_or_id)) return parse_id("the model's id", name_or_id);
  const auto found = snapshot.serving.find(name_or_id);
  if (found != snapshot.serving.end()) return found->second;
  throw Refused(
      "NO_MODEL", "no model is serving as {}; train one with `ballast train --algorithm {}{} --promote --wait`",
      quote(name_or_id), algorithm, name_or_id == algorithm ? "" : " --name " + printable(name_or_id.substr(0, 64)));
}

}  // namespace ballast::server
