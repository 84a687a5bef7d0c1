#include "client/cli/json_file.h"

#include <algorithm>

#include <google/protobuf/json/json.h>
#include <google/protobuf/struct.pb.h>

#include "client/files/text_file.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

namespace protobuf = google::protobuf;

void parse(const std::string& path, const std::string& text, protobuf::Message& message) {
  const auto status = protobuf::json::JsonStringToMessage(text, &message);
  if (status.ok()) return;
  std::string problem(status.message());
  problem.erase(std::ranges::unique(problem, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
                problem.end());
  constexpr std::string_view kRepeatedKey = "repeated map key: ";
  if (const std::size_t found = problem.find(kRepeatedKey); found != std::string::npos) {
    throw InvalidInput("INVALID_FILE", "{}: the key {} is given twice; keep one", path,
                       problem.substr(found + kRepeatedKey.size()));
  }
  throw InvalidInput("INVALID_FILE", "{}: {}", path, problem);
}

/// `place` is the list that the object is in, such as "assets[]", or empty at the top of the file.
void check_key_is_known(const std::string& path, const std::string& place, const std::string& key,
                        const protobuf::Descriptor& type) {
  std::vector<std::string> allowed;
  for (int i = 0; i < type.field_count(); ++i) {
    if (key == type.field(i)->name() || key == type.field(i)->json_name()) return;
    allowed.emplace_back(type.field(i)->name());
  }
  throw InvalidInput("INVALID_FILE", "{}: the key {} is unknown{}; the keys allowed there are {}", path, quote(key),
                     place.empty() ? "" : " in " + place, listed(allowed, allowed.size()));
}

/// Throws, with the number to write, if `value` or one of its members is a text such as "5%".
void check_not_percentage(const std::string& path, const std::string& key, const protobuf::Value& value) {
  for (const auto& [asset, member] : value.struct_value().fields()) check_not_percentage(path, key, member);
  const std::string_view text = trim(value.string_value());
  if (!text.ends_with('%')) return;
  const auto number = to_number(trim(text.substr(0, text.size() - 1)));
  if (!number) return;
  const bool in_basis_points = key.ends_with("_bps");
  throw InvalidInput("INVALID_FILE", "{}: {} takes {}; for {}, write {:.12g} without quotation marks", path, key,
                     in_basis_points ? "basis points" : "a fraction", quote(text),
                     in_basis_points ? *number * 100 : *number / 100);
}

/// Throws if an object in `value`, which stands for one or a list of `type`, has an unknown key, a field under both of
/// its spellings, or a percentage for a number. The parser would miss the second, and explain the others poorly.
void check_members(const std::string& path, const std::string& place, const protobuf::Value& value,
                   const protobuf::Descriptor& type) {
  for (const protobuf::Value& item : value.list_value().values()) check_members(path, place, item, type);
  const auto& members = value.struct_value().fields();
  for (const auto& [key, member] : members) check_key_is_known(path, place, key, type);
  for (int i = 0; i < type.field_count(); ++i) {
    const protobuf::FieldDescriptor& field = *type.field(i);
    const std::string name(field.name());
    const auto snake_case = members.find(name);
    const auto camel_case = members.find(field.json_name());
    if (snake_case != members.end() && camel_case != members.end() && snake_case != camel_case) {
      throw InvalidInput("INVALID_FILE", "{}: the key {} is given twice, once as {}; keep one", path, quote(name),
                         quote(field.json_name()));
    }
    const auto given = snake_case != members.end() ? snake_case : camel_case;
    if (given == members.end()) continue;
    const protobuf::FieldDescriptor& element = field.is_map() ? *field.message_type()->map_value() : field;
    if (element.type() == protobuf::FieldDescriptor::TYPE_DOUBLE) check_not_percentage(path, name, given->second);
    if (field.message_type() != nullptr && !field.is_map())
      check_members(path, field.is_repeated() ? name + "[]" : name, given->second, *field.message_type());
  }
}

}  // namespace

void read_json(const std::string& path, protobuf::Message& message) {
  const std::string text = files::read_text(path);
  // In a message the last of two equal keys wins. In an untyped value every object is a map, which refuses them.
  protobuf::Value untyped;
  parse(path, text, untyped);
  check_members(path, "", untyped, *message.GetDescriptor());
  parse(path, text, message);
}

}  // namespace ballast::cli
