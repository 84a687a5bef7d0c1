#include "core/learn/checkpoint.h"

#include <array>

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "core/learn/nsrdmm/format_1.h"

namespace ballast::learn {
namespace {

constexpr std::string_view kMagic = "BALLAST\n";
constexpr std::uint64_t kFormat = 2;

class Writer {
 public:
  void count(std::uint64_t value) { bytes += as_text(std::array{value}); }
  void field(std::string_view value) {
    count(value.size());
    bytes += value;
  }

  std::string bytes{kMagic};
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::uint64_t count() { return from_bytes<std::uint64_t>(take(8)).front(); }
  std::string_view field() { return take(count()); }

 private:
  std::string_view rest_;
};

template <class Value>
const Value& required(const std::map<std::string, Value>& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint has no {}", name);
  return found->second;
}

}  // namespace

double Checkpoint::number(const std::string& name) const {
  return required(numbers, name);
}

const StoredTensor& Checkpoint::tensor(const std::string& name) const {
  return required(tensors, name);
}

std::string encode(const Checkpoint& checkpoint) {
  Writer out;
  out.count(kFormat);
  out.field(checkpoint.algorithm);
  out.count(checkpoint.settings.size());
  for (const auto& [key, value] : checkpoint.settings) {
    out.field(key);
    out.field(value);
  }
  out.count(checkpoint.numbers.size());
  for (const auto& [name, value] : checkpoint.numbers) {
    out.field(name);
    out.count(std::bit_cast<std::uint64_t>(value));
  }
  out.count(checkpoint.tensors.size());
  for (const auto& [name, tensor] : checkpoint.tensors) {
    out.field(name);
    out.field(as_text(tensor.shape));
    out.field(as_text(tensor.values));
  }
  out.count(checksum(out.bytes));
  return std::move(out.bytes);
}

Checkpoint decode(std::string_view bytes) {
  Reader in(bytes);
  if (in.take(kMagic.size()) != kMagic) throw Corrupt("CORRUPT_CHECKPOINT", "the bytes are not a Ballast checkpoint");
  const std::uint64_t format = in.count();
  if (Reader(bytes.substr(bytes.size() - 8)).count() != checksum(bytes.substr(0, bytes.size() - 8))) {
    throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint fails its checksum; restore it from a backup or train again");
  }
  if (format > kFormat) {
    throw Corrupt("NEWER_CHECKPOINT", "the checkpoint has format {} and this build reads {}; upgrade Ballast", format,
                  kFormat);
  }
  Checkpoint checkpoint;
  checkpoint.algorithm = in.field();
  for (auto left = in.count(); left > 0; --left) {
    std::string& value = checkpoint.settings[std::string(in.field())];
    value = in.field();
  }
  for (auto left = in.count(); left > 0; --left) {
    double& value = checkpoint.numbers[std::string(in.field())];
    value = std::bit_cast<double>(in.count());
  }
  for (auto left = in.count(); left > 0; --left) {
    StoredTensor& tensor = checkpoint.tensors[std::string(in.field())];
    tensor.shape = from_bytes<std::int64_t>(in.field());
    tensor.values = from_bytes<float>(in.field());
  }
  if (format == 1 && checkpoint.algorithm == "nsrdmm") nsrdmm::migrate_format_1(checkpoint);
  return checkpoint;
}

}  // namespace ballast::learn
