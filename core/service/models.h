#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/service/context.h"
#include "core/store/models.h"
#include "core/store/requests.h"
#include "core/store/training.h"

namespace ballast::service {

struct ModelReport {
  store::Model model;
  store::LossCurves losses;
  std::vector<store::Promotion> promotions;
};

/// The model with an id, or the one that serves under a name.
[[nodiscard]] ModelReport get_model(const Context& context, const std::string& name_or_id);

[[nodiscard]] std::vector<store::Model> list_models(const Context& context, const store::Page& page);

/// Makes the model serve under its name. Throws Corrupt if it is damaged, and what `store::promote` throws.
[[nodiscard]] EncodedReply promote_model(const Context& context, const store::Call& call, std::int64_t id, bool force);

/// Undoes the last promotion under `name`, which defaults to nsrdmm. Throws Corrupt if the earlier model is damaged.
[[nodiscard]] EncodedReply roll_back_model(const Context& context, const store::Call& call, std::string name);

}  // namespace ballast::service
