#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/socket/plan.h"
#include "server/bench/viewer_client.h"

namespace diecast {

double ms_of(const std::function<void()>& work);

/// Prints a line for bench/features: the title and the time now, and the figure once `measure_ms` has returned it.
void print_measure(const std::string& title, const std::function<double()>& measure_ms);
void print_time(const std::string& title, const std::function<void()>& work);
/// The time that `fraction` of `count` runs do not exceed.
void print_percentile(const std::string& title, double fraction, size_t count,
                      const std::function<void(size_t run)>& work);

/// One page's connection to a running server, with a screen of 1920x1080. Its waits end only with the connection.
class Session : public ViewerClient {
public:
  static constexpr PictureSize kScreen{1920, 1080};

  /// Waits until the layout has loaded.
  explicit Session(SessionPlan given);

  /// Takes the next revision, and its default look.
  void await_layout();

  void move_to(const Camera& next);
  void move_to(const Window& window_dbu);
  /// Sends `show`.
  void send_show();

  /// For the last camera and `show`.
  void await_frame();
  void await_sharp();
  /// Until pieces of any refinement cover the screen.
  void await_covered();

  uint32_t upload(const std::string& bytes);
  void download(uint32_t file);

  [[nodiscard]] Window whole_dbu() const;

  const SessionPlan plan;
  wire::LayoutInfo layout;
  wire::Show show;
  Camera camera;

private:
  wire::ServerMessage next_message();

  bool sharp_ = false;
};

/// By the name of the feature.
using SessionJobs = std::map<std::string, void (*)(Session&)>;

SessionJobs picture_jobs();
SessionJobs query_jobs();
SessionJobs review_jobs();

}  // namespace diecast
