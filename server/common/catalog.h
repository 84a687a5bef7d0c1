#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/market/history.h"
#include "core/store/models.h"
#include "core/strategy/strategy.h"

namespace ballast::server {

/// The prices and the serving models at one moment. A request keeps its snapshot to the end.
struct Snapshot {
  store::Head head;
  market::PriceHistory prices;
  std::map<std::string, std::int64_t> serving;
};

/// What a program keeps in memory of the database, and nothing that the database lacks. For any thread.
class Catalog {
 public:
  explicit Catalog(store::Database& database) : database_(database) {}

  /// Asks the database what is current, and loads what has changed.
  [[nodiscard]] std::shared_ptr<const Snapshot> current();
  [[nodiscard]] std::shared_ptr<const Snapshot> current(store::Session& session);

  /// What `current` last returned.
  [[nodiscard]] std::shared_ptr<const Snapshot> loaded();

  /// The prices as of a revision. Throws NotFound for one that does not exist.
  [[nodiscard]] std::shared_ptr<const market::PriceHistory> prices_at(std::int64_t revision);
  [[nodiscard]] std::shared_ptr<const market::PriceHistory> prices_at(store::Session& session, std::int64_t revision);

  /// Saves loading the revision after `base`, which this process has just stored.
  void adopt(const market::PriceHistory& base, std::vector<market::Change> changes);

  [[nodiscard]] strategy::ModelHandle model(std::int64_t id);
  [[nodiscard]] strategy::ModelLookup lookup(std::shared_ptr<const Snapshot> snapshot);

 private:
  store::Database& database_;
  std::mutex prices_mutex_;
  std::shared_ptr<const Snapshot> latest_ = std::make_shared<Snapshot>();
  std::mutex earlier_mutex_;
  std::shared_ptr<const market::PriceHistory> earlier_;  // the last old revision asked for
  std::mutex models_mutex_;
  std::list<std::pair<strategy::ModelHandle, std::size_t>> models_;  // with their sizes, the latest used first
};

/// Whether `text` is written as an id and so cannot be a name.
[[nodiscard]] bool is_id(const std::string& text);

/// Throws InvalidInput, naming the field, unless `text` is an id.
[[nodiscard]] std::int64_t parse_id(const char* field, const std::string& text);

/// The id that a name or an id stands for. Throws Refused if nothing serves under the name.
[[nodiscard]] std::int64_t model_id(const Snapshot& snapshot, const std::string& name_or_id,
                                    const std::string& algorithm);

}  // namespace ballast::server
