#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/market/history.h"
#include "core/store/version.h"
#include "core/strategy/strategy.h"

namespace ballast::service {

/// The prices and the serving models at one moment. A call keeps its snapshot to the end.
struct Snapshot {
  store::Version version;
  market::PriceHistory prices;
  std::map<std::string, std::int64_t> serving;  ///< Model ids by the name that they serve under.

  [[nodiscard]] std::optional<std::int64_t> serving_model(const std::string& name) const;

  /// The id that a name or an id stands for. Throws Refused if no model serves under the name; the error then names
  /// `algorithm`, if that is given, as the one to train.
  [[nodiscard]] std::int64_t model_id(const std::string& name_or_id, const std::string& algorithm = {}) const;
};

/// A program's cache of the stored prices and models. It has nothing that the database lacks, and may be used from any
/// thread.
class Catalog {
 public:
  explicit Catalog(store::Database& database) : database_(database) {}

  /// Asks the database what is current, and loads what has changed.
  [[nodiscard]] std::shared_ptr<const Snapshot> current();
  [[nodiscard]] std::shared_ptr<const Snapshot> current(store::Session& session);

  /// The latest snapshot in memory, without asking the database.
  [[nodiscard]] std::shared_ptr<const Snapshot> cached();

  /// The prices as of a revision. Throws NotFound for one that does not exist.
  [[nodiscard]] std::shared_ptr<const market::PriceHistory> prices_at(std::int64_t revision);
  [[nodiscard]] std::shared_ptr<const market::PriceHistory> prices_at(store::Session& session, std::int64_t revision);

  /// Applies the revision after `base`, which this process has just stored, so that it need not be loaded back.
  void apply_revision(const market::PriceHistory& base, market::PriceHistory next);

  /// Throws NotFound, or Corrupt if the model's checkpoint is damaged.
  [[nodiscard]] strategy::ModelHandle model(std::int64_t id);

  /// Finds models by id, or by the names that they serve under in `snapshot`.
  [[nodiscard]] strategy::ModelLookup lookup(std::shared_ptr<const Snapshot> snapshot);

 private:
  store::Database& database_;
  std::mutex prices_mutex_;
  std::shared_ptr<const Snapshot> latest_ = std::make_shared<Snapshot>();
  std::mutex earlier_mutex_;
  std::shared_ptr<const market::PriceHistory> earlier_;  // The old revision that was last asked for.
  std::mutex models_mutex_;
  std::list<std::pair<strategy::ModelHandle, std::size_t>> models_;  // With their sizes, most recently used first.
};

}  // namespace ballast::service
