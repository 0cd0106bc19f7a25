#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace diecast {

class Residents;

// Those that return nothing throw `HttpError`.

/// Whether it is fit to be the name of an uploaded file or of its folder.
bool is_plain_name(std::string_view name);

/// Where an upload goes, below the upload folder. `folder` is empty, or names with slashes between. Throws `HttpError`.
std::filesystem::path upload_path(const std::string& folder, const std::string& name);

/// So many bytes are enough for the next.
constexpr size_t kUploadHeadBytes = 16 << 10;

/// Refuses a file that is named like a layout and begins like none.
void check_upload_head(const std::string& name, std::string_view head);

/// Refuses a style, technology or marker file that cannot be read within the memory of `residents`. A layout is read
/// when it is opened.
void check_whole_upload(const std::string& name, const std::filesystem::path& file, Residents& residents);

}  // namespace diecast
