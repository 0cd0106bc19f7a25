#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace diecast {

/// A free port that stays this program's, even while the server that it is given to is down. It is bound with
/// SO_REUSEADDR and never listened on, so a program that names it may listen, but the kernel hands it to nobody.
class ReservedPort {
public:
  ReservedPort();
  ~ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;

  [[nodiscard]] uint16_t number() const { return number_; }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(number_); }

private:
  int socket_;
  uint16_t number_ = 0;
};

/// For requests that pause or break off half-way. It ends with a reset. Throws if the connection fails.
class RawConnection {
public:
  explicit RawConnection(uint16_t port);
  ~RawConnection();
  RawConnection(const RawConnection&) = delete;
  RawConnection& operator=(const RawConnection&) = delete;

  void send(std::string_view bytes) const;
  /// Reads the head of the next HTTP response, and returns its status.
  [[nodiscard]] int status() const;

  /// Sends the head of an upload, and returns once the server has asked for the body.
  void begin_upload(const std::string& query, const std::string& credential, size_t bytes) const;

private:
  int socket_;
};

}  // namespace diecast
