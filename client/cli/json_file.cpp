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

/// Throws if an object in `value`, which stands for one or a list of `type`, has a field under both of its spellings.
void check_spellings(const std::string& path, const protobuf::Value& value, const protobuf::Descriptor& type) {
  for (const protobuf::Value& item : value.list_value().values()) check_spellings(path, item, type);
  const auto& members = value.struct_value().fields();
  for (int i = 0; i < type.field_count(); ++i) {
    const protobuf::FieldDescriptor& field = *type.field(i);
    const auto snake_case = members.find(field.name());
    const auto camel_case = members.find(field.json_name());
    if (snake_case != members.end() && camel_case != members.end() && snake_case != camel_case) {
      throw InvalidInput("INVALID_FILE", "{}: the key {} is given twice, once as {}; keep one", path,
                         quote(field.name()), quote(field.json_name()));
    }
    const auto given = snake_case != members.end() ? snake_case : camel_case;
    if (given != members.end() && field.message_type() != nullptr && !field.is_map())
      check_spellings(path, given->second, *field.message_type());
  }
}

}  // namespace

void read_json(const std::string& path, protobuf::Message& message) {
  const std::string text = files::read_text(path);
  // In a message the last of two equal keys wins. In an untyped value every object is a map, which refuses them.
  protobuf::Value untyped;
  parse(path, text, untyped);
  check_spellings(path, untyped, *message.GetDescriptor());
  parse(path, text, message);
}

}  // namespace ballast::cli
