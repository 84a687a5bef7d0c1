#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/settings.h"

namespace ballast::learn {

struct StoredTensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;

  bool operator==(const StoredTensor&) const = default;
};

/// A model, or a paused training run: settings and named tensors, and nothing that can execute.
struct Checkpoint {
  std::string algorithm;
  SettingMap settings;
  std::map<std::string, double> numbers;
  std::map<std::string, StoredTensor> tensors;

  /// These throw Corrupt if there is none of that name.
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] const StoredTensor& tensor(const std::string& name) const;

  bool operator==(const Checkpoint&) const = default;
};

/// The bytes that docs/architecture.md describes, under a format version and a checksum.
[[nodiscard]] std::string encode(const Checkpoint& checkpoint);

/// An earlier format is migrated. Throws Corrupt if the bytes are damaged or of a later format.
[[nodiscard]] Checkpoint decode(std::string_view bytes);

}  // namespace ballast::learn
