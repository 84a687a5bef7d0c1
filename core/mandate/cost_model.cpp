#include "core/mandate/cost_model.h"

#include "core/base/names.h"

namespace ballast::mandate {

CostModel::CostModel(const Mandate& mandate, std::span<const std::string> assets)
    : CostModel(std::ssize(assets), mandate.cost_bps.value_or(0) / 1e4) {
  for (const AssetRule& rule : mandate.assets) {
    if (const auto i = index_of(assets, rule.asset); i && rule.cost_bps) rates_[*i] = *rule.cost_bps / 1e4;
  }
}

}  // namespace ballast::mandate
