#pragma once

#include <memory>
#include <string>
#include <vector>

namespace diecast {

class Site;
class UploadFolder;
struct Standing;

/// The folders in which `standing` makes an owner, relative to the canonical `upload_folder`. "" is that itself.
std::vector<std::string> upload_folders_of(const Standing& standing, const std::string& upload_folder);

/// Those who are owners in the upload folder, or in one below it, may add files there and delete them. With a null
/// `folder`, nobody may.
void add_upload_routes(Site& site, const std::shared_ptr<UploadFolder>& folder);

}  // namespace diecast
