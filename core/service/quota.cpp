#include "core/service/quota.h"

#include <cmath>

#include "core/base/errors.h"

namespace ballast::service {

Quota::Reservation::Reservation(Quota& quota, double amount) : quota_(quota) {
  grow_to(amount);
}

void Quota::Reservation::grow_to(double amount) {
  const std::int64_t wanted = std::llround(std::ceil(amount));
  if (wanted > quota_.limit_) {
    throw TooLarge("TOO_LARGE", "the call needs {} {}, and this server's limit is {}", wanted, quota_.unit_,
                   quota_.limit_);
  }
  const std::int64_t more = wanted - amount_;
  std::int64_t used = quota_.used_;
  do {
    if (used + more > quota_.limit_)
      throw TooLarge("OVERLOADED", "the server is at its limit of {} {}; retry shortly", quota_.limit_, quota_.unit_);
  } while (!quota_.used_.compare_exchange_weak(used, used + more));
  amount_ = wanted;
}

}  // namespace ballast::service
