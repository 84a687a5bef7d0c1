#pragma once

#include <memory>

#include "core/learn/checkpoint.h"
#include "core/learn/model.h"
#include "core/settings/parse.h"

namespace ballast::learn::nsrdmm {

/// A trained `nsrdmm`, for serving.
[[nodiscard]] std::shared_ptr<const Model> load_any_size(const ParsedSettings& settings, const Checkpoint& checkpoint);

}  // namespace ballast::learn::nsrdmm
