#pragma once

#include "core/store/database.h"

namespace ballast::store {

/// Applies the migrations that the database lacks. Any number of programs may call it at once. Throws Refused if the
/// database is newer than this build.
void migrate(Database& database);

}  // namespace ballast::store
