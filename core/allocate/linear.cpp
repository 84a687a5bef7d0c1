#include "core/allocate/linear.h"

#include <cmath>

#include <Highs.h>

#include "core/base/cancellation.h"

namespace ballast::allocate {

LinearProgram::LinearProgram() : highs_(std::make_unique<Highs>()) {
  highs_->setOptionValue("output_flag", false);
  highs_->setOptionValue("threads", 1);
  highs_->setOptionValue("primal_feasibility_tolerance", 1e-9);
  highs_->setOptionValue("mip_feasibility_tolerance", 1e-9);
  // Limits of work, not of time, so that an answer does not depend on the machine's load.
  highs_->setOptionValue("mip_max_nodes", 2000);
  highs_->setOptionValue("mip_rel_gap", 0.2);
  highs_->setOptionValue("mip_max_improving_sols", 2);
}

LinearProgram::~LinearProgram() = default;

int LinearProgram::add_variable(double lower, double upper, double cost, bool whole) {
  const int variable = highs_->getNumCol();
  highs_->addCol(cost, lower, upper, 0, nullptr, nullptr);
  if (whole) highs_->changeColIntegrality(variable, HighsVarType::kInteger);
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
  if (!found) return std::nullopt;
  const std::vector<double>& values = highs_->getSolution().col_value;
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

Terms to_terms(const Vector& coefficients, int first) {
  Terms terms;
  for (int i = 0; i < coefficients.size(); ++i) {
    if (coefficients[i] != 0) terms.emplace_back(first + i, coefficients[i]);
  }
  return terms;
}

Placement add_limits(LinearProgram& program, const Problem& problem, bool charged) {
  const Limits& limits = problem.limits;
  const auto n = static_cast<int>(problem.size());
  for (int i = 0; i < n; ++i) program.add_variable(problem.lower[i], problem.upper[i]);
  Placement placement{};
  for (const Row& row : limits.rows)
    placement.rows.push_back(program.add_row(to_terms(row.coefficients), row.lower, row.upper));
  Terms traded;
  Terms gross;
  for (int i = 0; i < n; ++i) {
    if (std::isfinite(problem.tradable) || (charged && limits.cost[i] > 0)) {
      placement.trades.push_back(program.add_distance(i, problem.held[i], charged ? limits.cost[i] : 0));
      traded.emplace_back(placement.trades.back(), 1);
    }
    if (std::isfinite(limits.max_gross)) gross.emplace_back(program.add_distance(i, 0), 1);
  }
  placement.traded_row = program.add_row(traded, -kInfinity, problem.tradable);
  placement.gross_row = program.add_row(gross, -kInfinity, limits.max_gross);
  return placement;
}

}  // namespace ballast::allocate
