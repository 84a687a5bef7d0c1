#pragma once

#include "core/service/codec.h"

namespace ballast::server {

/// Stores replies as the API's Protobuf messages.
[[nodiscard]] const service::ReplyCodec& protobuf_reply_codec();

}  // namespace ballast::server
