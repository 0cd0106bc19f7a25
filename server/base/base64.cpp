#include "server/base/base64.h"

#include <google/protobuf/stubs/strutil.h>

namespace diecast {

std::string to_base64(std::string_view bytes) {
  std::string text;
  google::protobuf::Base64Escape({bytes.data(), bytes.size()}, &text);
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  google::protobuf::Base64Unescape({text.data(), text.size()}, &bytes);
  return bytes;
}

}  // namespace diecast
