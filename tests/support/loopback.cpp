#include "tests/support/loopback.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <unistd.h>

#include <system_error>

namespace diecast {
namespace {

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "a socket on loopback");
  return result;
}

int new_socket() {
  return checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

template <class Value>
void set_option(int socket, int name, Value value) {
  checked(setsockopt(socket, SOL_SOCKET, name, &value, sizeof value));
}

sockaddr_in loopback(uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

ReservedPort::ReservedPort() : socket_(new_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  checked(bind(socket_, reinterpret_cast<sockaddr*>(&address), size));
  checked(getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size));
  set_option(socket_, SO_REUSEADDR, 1);
  number_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() {
  close(socket_);
}

RawConnection::RawConnection(uint16_t port) : socket_(new_socket()) {
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) set_option(socket_, direction, timeval{.tv_sec = 60});
  set_option(socket_, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
  const sockaddr_in address = loopback(port);
  checked(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address));
}

RawConnection::~RawConnection() {
  close(socket_);
}

void RawConnection::send(std::string_view bytes) const {
  while (!bytes.empty()) bytes.remove_prefix(checked(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL)));
}

int RawConnection::status() const {
  std::string head;
  for (char next = 0; !head.ends_with("\r\n\r\n"); head += next) {
    if (checked(recv(socket_, &next, 1, 0)) == 0) throw std::runtime_error("the connection ended without an answer");
  }
  return std::stoi(head.substr(head.find(' ')));
}

void RawConnection::begin_upload(const std::string& query, const std::string& credential, size_t bytes) const {
  send(
      fmt::format("PUT /api/uploads?{} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {}\r\n"
                  "Content-Length: {}\r\nExpect: 100-continue\r\n\r\n",
                  query, credential, bytes));
  if (const int answer = status(); answer != 100) throw std::runtime_error(fmt::format("an upload got {}", answer));
}

}  // namespace diecast
