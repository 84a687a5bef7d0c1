#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/matrix.h"

class Highs;

namespace ballast::solve {

using Terms = std::vector<std::pair<int, double>>;  ///< Variables and their coefficients.

/// The limits are on work and not on time, so that an answer never depends on the machine's load.
struct LinearOptions {
  /// By how much a row or a bound may be passed, and an integer missed.
  double feasibility_tolerance = 1e-9;
  /// Branch and bound stops at whichever of these three comes first. The defaults look for a good solution that is
  /// feasible, and not for the best.
  int max_nodes = 2000;
  int max_improving_solutions = 2;
  double relative_gap = 0.2;
};

/// A linear program to minimise, with integer variables if wanted, solved by HiGHS on the calling thread.
/// It can be changed and solved again, starting from its last basis.
class LinearProgram {
 public:
  explicit LinearProgram(const LinearOptions& options = {});
  LinearProgram(const LinearProgram&) = delete;
  LinearProgram& operator=(const LinearProgram&) = delete;
  ~LinearProgram();

  int add_variable(double lower, double upper, double cost = 0, bool integer = false);
  int add_row(const Terms& terms, double lower, double upper);
  /// A new variable that is at least |variable - centre|.
  int add_distance(int variable, double centre, double cost = 0);

  void bound_variable(int variable, double lower, double upper);
  void bound_row(int row, double lower, double upper);
  void set_cost(int variable, double cost);

  /// Every variable's value; nothing if no solution exists or, with integers, none was found within the options'
  /// limits.
  /// Throws InternalError if the program is unbounded or HiGHS fails, since neither shows that it is infeasible.
  [[nodiscard]] std::optional<Vector> solve();

 private:
  std::unique_ptr<Highs> highs_;
};

/// The nonzero coefficients, on the program's first variables.
[[nodiscard]] Terms to_terms(const Vector& coefficients);

}  // namespace ballast::solve
