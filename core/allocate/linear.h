#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/allocate/limits.h"

class Highs;

namespace ballast::allocate {

using Terms = std::vector<std::pair<int, double>>;  ///< Variables and their coefficients.

/// A linear program to minimise, with whole-number variables if wanted, solved by HiGHS on the calling thread.
/// It can be changed and solved again, starting from its last basis.
class LinearProgram {
 public:
  LinearProgram();
  LinearProgram(const LinearProgram&) = delete;
  LinearProgram& operator=(const LinearProgram&) = delete;
  ~LinearProgram();

  int add_variable(double lower, double upper, double cost = 0, bool whole = false);
  int add_row(const Terms& terms, double lower, double upper);
  /// A new variable that is at least |variable - centre|.
  int add_distance(int variable, double centre, double cost = 0);

  void bound_variable(int variable, double lower, double upper);
  void bound_row(int row, double lower, double upper);
  void set_cost(int variable, double cost);

  /// Every variable's value; nothing if no solution exists or, with whole numbers, none was found in 2,000 nodes.
  [[nodiscard]] std::optional<Vector> solve();

 private:
  std::unique_ptr<Highs> highs_;
};

/// Where a problem's linear limits stand in a program. The weights are its first variables.
struct Placement {
  std::vector<int> rows;  ///< For each of the limits' rows.
  int traded_row;
  int gross_row;
  std::vector<int> trades;  ///< For each asset, a variable that is at least the weight traded.
};

/// Adds the weights and every linear limit to an empty program. With `charged`, trades cost what the limits say.
Placement add_limits(LinearProgram& program, const Problem& problem, bool charged);

/// The nonzero coefficients, on the variables from `first` on.
[[nodiscard]] Terms to_terms(const Vector& coefficients, int first = 0);

}  // namespace ballast::allocate
