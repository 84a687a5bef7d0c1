#include "client/cli/json_file.h"

#include <algorithm>

#include <google/protobuf/json/json.h>

#include "client/files/text_file.h"
#include "core/base/errors.h"

namespace ballast::cli {

void read_json(const std::string& path, google::protobuf::Message& message) {
  const auto status = google::protobuf::json::JsonStringToMessage(files::read_text(path), &message);
  if (status.ok()) return;
  std::string problem(status.message());
  problem.erase(std::ranges::unique(problem, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
                problem.end());
  throw InvalidInput("INVALID_FILE", "{}: {}", path, problem);
}

}  // namespace ballast::cli
