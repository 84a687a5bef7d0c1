#pragma once

#include "core/service/codec.h"

namespace ballast::server {

/// Stores jobs' requests and results, and models' details, as the API's Protobuf messages.
[[nodiscard]] const service::JobCodec& protobuf_job_codec();

}  // namespace ballast::server
