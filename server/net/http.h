#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace diecast {

/// Names are in lower case.
using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string target;  ///< The path and query, as sent.
  HttpHeaders headers;
  std::string body;
  std::string address;      ///< The other end's, in numbers.
  bool large_body = false;  ///< Over 4 KiB. Then `body` is incomplete, and only an `Errand` gets it all.

  /// Empty if absent.
  [[nodiscard]] std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string() : found->second;
  }

  [[nodiscard]] std::string path() const { return target.substr(0, target.find('?')); }

  /// The query's parameters, unescaped. Throws `HttpError` if the address is malformed.
  [[nodiscard]] std::map<std::string, std::string> parameters() const;
  /// One of them. Empty if absent.
  [[nodiscard]] std::string parameter(const std::string& name) const { return parameters()[name]; }
};

struct Errand;

struct HttpResponse {
  unsigned status = 200;
  HttpHeaders headers;
  std::string body;
  std::shared_ptr<const Errand> errand;  ///< If set, the answer comes from there, with these headers added.
};

/// The rest of a request that has a large body or takes long. It gets a thread of its own and no time limit, so start
/// one only for an applicant who has been checked. It is dropped unfinished if the connection breaks.
struct Errand {
  uint64_t max_body_bytes = 0;  ///< More is refused with 413.
  /// Given the whole body in order, part by part. An answer ends the request early. May be empty.
  std::function<std::optional<HttpResponse>(std::string_view part)> take;
  std::function<HttpResponse()> finish;
};

/// Answers a request with one sentence.
class HttpError : public std::runtime_error {
public:
  HttpError(unsigned status, const std::string& sentence) : std::runtime_error(sentence), status(status) {}
  unsigned status;
};

HttpResponse text_response(unsigned status, std::string body);
HttpResponse too_large(uint64_t max_body_bytes);

inline HttpResponse errand_response(Errand errand) {
  return {.errand = std::make_shared<const Errand>(std::move(errand))};
}

}  // namespace diecast
