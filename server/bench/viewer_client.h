#pragma once

#include <deque>
#include <optional>
#include <string>

#include "protocol/diecast.pb.h"
#include "server/base/call_error.h"
#include "server/bench/client.h"
#include "server/steering/camera.h"

namespace diecast {

/// Speaks the protocol as a page does. Any thread may send; one receives.
class ViewerClient {
public:
  /// Connects and says hello.
  ViewerClient(const Endpoint& endpoint, const std::string& layout_id, const std::string& credential, bool h264 = true);

  void send(const wire::ClientMessage& message) { socket.send(message.SerializeAsString()); }
  void look(const Camera& camera);
  /// Does nothing unless `message` is a picture.
  void acknowledge(const wire::ServerMessage& message, double held_s = 0);

  /// Nothing if `deadline_s`, on the clock of `now_s`, passes or the connection has ended.
  std::optional<wire::ServerMessage> receive(double deadline_s);

  /// Sends a call, and returns its id. Only one thread may make calls.
  uint32_t start_call(const google::protobuf::MessageLite& request);

  /// Sends a call that wants no reply.
  void tell(const google::protobuf::MessageLite& request) { send_call(0, request); }

  /// Makes a call and waits for its answer, acknowledging pictures meanwhile and keeping events in `events`.
  /// Throws `CallError` if it fails.
  template <class Answer>
  Answer call(const google::protobuf::MessageLite& request) {
    return parsed<Answer>(await_answer(start_call(request)));
  }
  std::string await_answer(uint32_t call_id);

  /// Takes the oldest event of that type, and waits for one if there is none.
  template <class Event>
  Event next_event() {
    return parsed<Event>(await_event(Event().GetTypeName()));
  }

  WebSocketClient socket;
  std::deque<wire::Event> events;
  uint32_t revision = 0;  ///< Of the last `LayoutInfo`.

private:
  template <class Message>
  static Message parsed(const std::string& bytes) {
    Message message;
    if (!message.ParseFromString(bytes)) throw std::runtime_error("the server sent a malformed message");
    return message;
  }
  void send_call(uint32_t id, const google::protobuf::MessageLite& request);
  std::string await_event(const std::string& type);
  wire::ServerMessage await_message();

  uint32_t last_call_id_ = 0;
};

}  // namespace diecast
