#include "core/solve/linear.h"

#include <cmath>

#include <Highs.h>

#include "core/base/cancellation.h"
#include "core/base/errors.h"

namespace ballast::solve {

LinearProgram::LinearProgram(const LinearOptions& options) : highs_(std::make_unique<Highs>()) {
  highs_->setOptionValue("output_flag", false);
  highs_->setOptionValue("threads", 1);
  highs_->setOptionValue("primal_feasibility_tolerance", options.feasibility_tolerance);
  highs_->setOptionValue("mip_feasibility_tolerance", options.feasibility_tolerance);
  highs_->setOptionValue("mip_max_nodes", options.max_nodes);
  highs_->setOptionValue("mip_rel_gap", options.relative_gap);
  highs_->setOptionValue("mip_max_improving_sols", options.max_improving_solutions);
}

LinearProgram::~LinearProgram() = default;

int LinearProgram::add_variable(double lower, double upper, double cost, bool integer) {
  const int variable = highs_->getNumCol();
  highs_->addCol(cost, lower, upper, 0, nullptr, nullptr);
  if (integer) highs_->changeColIntegrality(variable, HighsVarType::kInteger);
  return variable;
}

int LinearProgram::add_row(const Terms& terms, double lower, double upper) {
  std::vector<HighsInt> variables;
  std::vector<double> coefficients;
  for (const auto& [variable, coefficient] : terms) {
    variables.push_back(variable);
    coefficients.push_back(coefficient);
  }
  const int row = highs_->getNumRow();
  highs_->addRow(lower, upper, static_cast<HighsInt>(terms.size()), variables.data(), coefficients.data());
  return row;
}

int LinearProgram::add_distance(int variable, double centre, double cost) {
  const int distance = add_variable(0, kInfinity, cost);
  add_row({{variable, 1}, {distance, -1}}, -kInfinity, centre);
  add_row({{variable, 1}, {distance, 1}}, centre, kInfinity);
  return distance;
}

void LinearProgram::bound_variable(int variable, double lower, double upper) {
  highs_->changeColBounds(variable, lower, upper);
}

void LinearProgram::bound_row(int row, double lower, double upper) {
  highs_->changeRowBounds(row, lower, upper);
}

void LinearProgram::set_cost(int variable, double cost) {
  highs_->changeColCost(variable, cost);
}

std::optional<Vector> LinearProgram::solve() {
  check_cancellation();
  highs_->run();
  const HighsModelStatus status = highs_->getModelStatus();
  const bool found =
      status == HighsModelStatus::kOptimal || (status == HighsModelStatus::kSolutionLimit &&
                                               highs_->getInfo().primal_solution_status == kSolutionStatusFeasible);
  if (!found) {
    if (status == HighsModelStatus::kInfeasible || status == HighsModelStatus::kUnboundedOrInfeasible ||
        status == HighsModelStatus::kSolutionLimit) {
      return std::nullopt;
    }
    throw InternalError("SOLVER_FAILED", "a linear program ended with the status {}",
                        highs_->modelStatusToString(status));
  }
  const std::vector<double>& values = highs_->getSolution().col_value;
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

Terms to_terms(const Vector& coefficients) {
  Terms terms;
  for (int i = 0; i < coefficients.size(); ++i) {
    if (coefficients[i] != 0) terms.emplace_back(i, coefficients[i]);
  }
  return terms;
}

}  // namespace ballast::solve
