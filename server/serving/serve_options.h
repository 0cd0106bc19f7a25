#pragma once

#include "server/chip/open_chip.h"
#include "server/signin/sign_in.h"

namespace diecast {

struct ServeOptions {
  std::vector<std::string> places;
  ChipOptions chip;
  uint64_t max_gpu_mb = 0;
  double idle_minutes = 30;
  std::string uploads;
  uint32_t upload_quota_mb = 10'240;

  std::string data;
  std::string database;

  bool lan = false;
  std::string listen;
  bool tls = false;
  std::string certificate;
  std::string key;
  bool plain_http = false;
  std::string public_url;

  SignInOptions sign_in;
  bool no_link = false;
  std::string audit_days;

  uint32_t max_viewers = 128;
  uint32_t max_total_viewers = 1024;
  std::vector<std::string> markers;
  std::string compare;
  std::string encoder = "auto";

  std::string metrics_secret_file;
  double drain_s = 0;
};

/// Bound to `options`.
std::vector<Option> serve_options(ServeOptions& options);

/// Throws `InputError` if they make no sense, and otherwise puts the demo chip in if there is no place.
void settle(ServeOptions& options);

}  // namespace diecast
