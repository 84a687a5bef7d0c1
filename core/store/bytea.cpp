#include <memory>
#include <new>

#include <libpq-fe.h>

#include "core/store/session.h"

namespace ballast::store {

// libpq's decoder is six times as fast as libpqxx's, and every stored price passes through it.
std::string bytes_of(pqxx::field_ref field) {
  std::size_t size = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(field.c_str()), &size), PQfreemem);
  if (!bytes) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

}  // namespace ballast::store
