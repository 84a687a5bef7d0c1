#include "core/settings/lookup.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/settings/learners.h"
#include "core/settings/strategies.h"

namespace ballast {
namespace {

const Configurable& find_declaration(const std::vector<Configurable>& declarations, std::string_view name,
                                     const char* kind, const char* reason) {
  const auto found = std::ranges::find(declarations, name, &Configurable::name);
  if (found == declarations.end()) {
    throw InvalidInput(reason, "there is no {} {}; choose from {}", kind, quote(name),
                       listed(names_of(declarations), declarations.size()))
        .with(kind, name);
  }
  return *found;
}

}  // namespace

const Configurable& strategy_declaration(std::string_view name) {
  return find_declaration(strategy_declarations(), name, "strategy", "UNKNOWN_STRATEGY");
}

const Configurable& learner_declaration(std::string_view name) {
  return find_declaration(learner_declarations(), name, "algorithm", "UNKNOWN_ALGORITHM");
}

std::vector<std::string> names_of(const std::vector<Configurable>& declarations) {
  std::vector<std::string> names;
  names.reserve(declarations.size());
  for (const Configurable& declaration : declarations) names.push_back(declaration.name);
  return names;
}

}  // namespace ballast
