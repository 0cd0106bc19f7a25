#include "server/base/file_version.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace diecast {
namespace {

FileVersion::Stamp stamp_of(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return {};
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
  };
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

}  // namespace

// Without O_NONBLOCK, opening a pipe that nobody writes would wait for ever.
FileVersion::FileVersion(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), stamp_(stamp_of(descriptor_)) {}

FileVersion::~FileVersion() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string FileVersion::sha256(const std::stop_token& stop) const {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (descriptor_ < 0 || !context || EVP_DigestInit(context.get(), EVP_sha256()) != 1) return "";
  std::vector<char> buffer(256 << 10);
  const int64_t size = stamp_[kSize];
  for (off_t offset = 0; offset < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, buffer.data(), buffer.size(), offset));
    if (count <= 0 || stop.stop_requested() || EVP_DigestUpdate(context.get(), buffer.data(), count) != 1) return "";
    offset += count;
  }
  // The last entry, the time of the inode's change, also moves when the file is merely replaced or deleted.
  const bool written = !std::equal(stamp_.begin(), stamp_.end() - 1, stamp_of(descriptor_).begin());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (written || EVP_DigestFinal(context.get(), digest.data(), nullptr) != 1) return "";
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace diecast
