#include "core/service/context.h"

#include "core/strategy/universe.h"

namespace ballast::service {

Quota::Reservation Context::reserve_memory(std::size_t assets) const {
  return megabytes.reserve(strategy::working_bytes(assets) / 1e6);
}

}  // namespace ballast::service
