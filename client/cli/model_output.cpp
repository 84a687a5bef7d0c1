#include "client/cli/model_output.h"

#include <format>

#include "client/cli/output.h"

namespace ballast::cli {

void print(const v1::Model& model) {
  print_line(std::format("Model {} ({}, prices to {}) {} as {}.", model.model_id(), model.algorithm(),
                         model.last_seen_date(), model.serving() ? "is serving" : "is not serving", model.name()));
  print_line(std::format("{} steps of {:.1f} ms on {}; kept at step {}, with a validation score of {:.4f}.",
                         model.steps(), 1000 * model.seconds_per_step(), model.device(), model.kept_step(),
                         model.validation_score()));
  Rows rows = {{model.gate().passed() ? "The gate passed it" : "The gate FAILED it", "", ""}};
  for (const v1::GateCheck& check : model.gate().checks())
    rows.push_back({"  " + check.name(), check.passed() ? "pass" : "FAIL", check.finding()});
  print_table(rows);
  print_notes(model.notes());
}

}  // namespace ballast::cli
