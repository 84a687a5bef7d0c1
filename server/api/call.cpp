#include "server/api/call.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "core/base/text.h"

namespace ballast::server {

std::uint64_t fingerprint(const google::protobuf::MessageLite& message) {
  std::string bytes(message.GetTypeName());
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);  // Maps are then written in the order of their keys.
    std::ignore = message.SerializeToCodedStream(&coded);
  }
  return checksum(bytes);
}

void extend(store::Call& call, const google::protobuf::MessageLite& message) {
  if (!call.request_id.empty()) call.fingerprint = 31 * call.fingerprint + fingerprint(message);
}

}  // namespace ballast::server
