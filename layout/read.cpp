#include "layout/read.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "layout/gds/gds_reader.h"
#include "layout/io/input.h"
#include "layout/io/sniff.h"
#include "layout/memory_error.h"
#include "layout/oasis/oasis_reader.h"
#include "layout/text.h"

namespace diecast {
namespace {

/// A regular file, read with `pread`: a mapping would turn its truncation into a SIGBUS.
class OpenFile {
public:
  // Without O_NONBLOCK, opening a pipe that nobody writes would wait for ever.
  explicit OpenFile(const std::filesystem::path& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw_errno("cannot open the file");
    at_opening_ = status();
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  [[nodiscard]] uint64_t size() const {
    if (S_ISDIR(at_opening_.st_mode)) throw InputError("this is a folder, not a layout file");
    if (!S_ISREG(at_opening_.st_mode)) throw InputError("this is a pipe or device; save the layout to a file first");
    return at_opening_.st_size;
  }

  void read_at(uint64_t offset, std::span<uint8_t> into) const {
    while (!into.empty()) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
      if (count < 0) throw_errno("cannot read the file");
      if (count == 0) throw_changed();
      offset += count;
      into = into.subspan(count);
    }
  }

  void check_unchanged() const {
    const auto version = [](const struct stat& s) {
      return std::tuple(s.st_size, s.st_mtim.tv_sec, s.st_mtim.tv_nsec);
    };
    if (S_ISREG(at_opening_.st_mode) && version(status()) != version(at_opening_)) throw_changed();
  }

private:
  [[noreturn]] static void throw_errno(const char* what) {
    throw InputError(std::system_error(errno, std::generic_category(), what).what());
  }
  [[noreturn]] static void throw_changed() {
    throw InputError("the file changed while it was being read; open it again once it is complete");
  }
  [[nodiscard]] struct stat status() const {
    struct stat result{};
    fstat(descriptor_, &result);
    return result;
  }

  int descriptor_;
  struct stat at_opening_{};
};

/// The beginning of the content, which is inflated once `gzipped` is set.
std::string head_of(Input& input) {
  constexpr size_t kHeadBytes = 16384;
  ContentSource source(input, 0);
  ByteStream stream(source);
  std::string head;
  try {
    while (head.size() < kHeadBytes && !stream.at_end()) {
      head += as_text(stream.take_some(kHeadBytes - head.size()));
      if (head.starts_with(kOasisMagic) || head.starts_with(kGdsMagic))
        break;  // The reader can say more about a fault.
    }
  } catch (const InputError& error) {
    throw InputError(describe_offset(input, head.size()) + ": " + error.what());
  }
  input.bytes_read = 0;
  return head;
}

Layout read_input(Input& input, uint64_t part_bytes) {
  const Progress progress = std::exchange(input.progress, {});
  std::string head = head_of(input);
  input.gzipped = head.starts_with(kGzipMagic);
  if (input.gzipped) head = head_of(input);
  input.progress = progress;
  return sniff_format(head) == FileFormat::kGds ? read_gds(input, part_bytes) : read_oasis(input, part_bytes);
}

Layout read_file(const std::filesystem::path& path, const Limits& limits, const Progress& progress) {
  const OpenFile file(path);
  Input input{std::bind_front(&OpenFile::read_at, &file), file.size(), {limits, file.size()}, progress};
  Layout layout;
  try {
    layout = read_input(input, 0);
  } catch (const InputError&) {
    file.check_unchanged();  // That would be the real cause.
    throw;
  }
  file.check_unchanged();
  malloc_trim(0);  // The parts' memory is free now, but spread over the heaps of all threads.
  return layout;
}

}  // namespace

Layout read_layout(const std::filesystem::path& path, const Limits& limits, const Progress& progress) {
  try {
    return read_file(path, limits, progress);
  } catch (const InputError& error) {
    throw_reworded(error, displayable(path.native()) + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw MemoryError(displayable(path.native()) + ": there is not enough memory to read the file");
  }
}

Layout parse_layout(std::span<const uint8_t> bytes, const Limits& limits, uint64_t part_bytes) {
  const auto read_at = [bytes](uint64_t offset, std::span<uint8_t> into) {
    std::ranges::copy(bytes.subspan(offset, into.size()), into.begin());
  };
  Input input{read_at, bytes.size(), {limits, bytes.size()}};
  return read_input(input, part_bytes);
}

}  // namespace diecast
