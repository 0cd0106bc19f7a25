#include "server/access/secret_file.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>

#include "layout/error.h"
#include "server/access/token.h"

namespace diecast {

constexpr size_t kLeastCharacters = 32;
constexpr size_t kMostCharacters = 1024;

SharedSecret::SharedSecret(const std::string& option, const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(2 * kMostCharacters, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  // The file's name is left out, in case it is the secret itself.
  if (!stream.is_open() || stream.bad()) {
    throw InputError(fmt::format("{}: cannot read that file: {}", option, std::generic_category().message(errno)));
  }
  *this = in_text(option, std::move(text));
}

SharedSecret SharedSecret::in_text(const std::string& source, std::string text) {
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  boost::trim(text);
  const bool plain = std::ranges::all_of(text, [](unsigned char byte) { return byte > ' ' && byte <= '~'; });
  if (!plain || text.size() < kLeastCharacters || text.size() > kMostCharacters) {
    throw InputError(
        fmt::format("{}: the secret must be one word of {} to {} ASCII characters, as from openssl rand -hex 16",
                    source, kLeastCharacters, kMostCharacters));
  }
  SharedSecret secret;
  secret.hash_ = hash_of_token(text);
  return secret;
}

bool SharedSecret::matches(const std::string& offered) const {
  return CRYPTO_memcmp(hash_of_token(offered).data(), hash_.data(), hash_.size()) == 0;
}

}  // namespace diecast
