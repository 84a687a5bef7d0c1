#include "server/api/budget.h"

#include <cmath>

#include "core/base/errors.h"

namespace ballast::server {

Budget::Share::Share(Budget& budget, double amount) : budget_(budget) {
  grow_to(amount);
}

void Budget::Share::grow_to(double amount) {
  const std::int64_t wanted = std::llround(std::ceil(amount));
  if (wanted > budget_.limit_)
    throw TooLarge("TOO_LARGE", "the call needs {} {}, and this server's limit is {}", wanted, budget_.what_,
                   budget_.limit_);
  const std::int64_t more = wanted - amount_;
  std::int64_t used = budget_.used_;
  do {
    if (used + more > budget_.limit_)
      throw TooLarge("OVERLOADED", "the server is at its limit of {} {}; retry shortly", budget_.limit_, budget_.what_);
  } while (!budget_.used_.compare_exchange_weak(used, used + more));
  amount_ = wanted;
}

}  // namespace ballast::server
