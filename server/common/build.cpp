#include "server/common/build.h"

#include <hwy/targets.h>

namespace ballast::server {

const std::string& build_description() {
  static const std::string description =
      std::string(BALLAST_VERSION " (" BALLAST_COMMIT "), compiler " __VERSION__ ", ") +
      hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return description;
}

}  // namespace ballast::server
