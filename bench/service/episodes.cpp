#include "bench/service/soak_site.h"
#include "server/access/token.h"
#include "server/bench/room_view.h"
#include "tests/server/comparer.h"

namespace diecast {
namespace {

using Shelved = SoakSite::Shelved;
using Random = std::mt19937;

template <class Item>
const Item& any_of(const std::vector<Item>& items, Random& random) {
  return items[random() % items.size()];
}

/// Some part of the chip, on one of many sizes of screen.
Camera any_camera(uint32_t sequence, Random& random) {
  const auto within = [&](int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random); };
  Camera camera = test_camera(sequence, within(-300, 300), within(-300, 300));
  camera.viewport.width = within(200, 480);
  camera.viewport.height = within(120, 320);
  return camera;
}

void listen(ViewerClient& viewer, double seconds) {
  for (const double end_s = now_s() + seconds; const auto message = viewer.receive(end_s);)
    viewer.acknowledge(*message);
}

void pan(ViewerClient& viewer, Random& random) {
  Camera camera = any_camera(1, random);
  for (camera.moving = true; camera.sequence < 8; ++camera.sequence, camera.viewport.x += 9) {
    viewer.look(camera);
    listen(viewer, 0.03);
  }
  camera.moving = false;
  await_picture(viewer, camera);
}

HttpResponse ask(const SoakSite& site, const std::string& method, const std::string& target,
                 const std::string& body = "") {
  HttpResponse response = site.owner.ask(site.endpoint, method, target, body);
  if (response.status >= 300)
    throw std::runtime_error(fmt::format("{}: {} {}", target, response.status, response.body));
  return response;
}

void view(const SoakSite& site, const Shelved& layout, Random& random) {
  TestViewer viewer(site.endpoint, layout.id, layout.guest.credential);
  viewer.until(wire::ServerMessage::kLayout);
  pan(viewer, random);
}

void view_one_cell(const SoakSite& site, const Shelved& layout, Random& random) {
  Reviewer vendor(site.endpoint, layout.id, layout.vendor.credential);
  pan(vendor, random);
}

void follow(const SoakSite& site, const Shelved& layout, Random& random) {
  Reviewer leader(site.endpoint, layout.id, site.owner.credential);
  Reviewer follower(site.endpoint, layout.id, layout.guest.credential);
  const uint32_t seat = leader.call<wire::Member>(introduction("lead")).seat();
  follower.call<wire::Member>(introduction("guest"));
  follower.call<wire::PresenceDone>(follow_request(seat));
  leader.tell(pointer_at(1, 2));
  Random same = random;
  pan(leader, random);
  pan(follower, same);
}

/// The comment is deleted again, since a review that grows takes memory by rights.
void discuss(const SoakSite& site, const Shelved& layout, Random& /*random*/) {
  Reviewer reviewer(site.endpoint, layout.id, site.owner.credential);
  const auto make = [&](wire::NoteChange change) {
    change.set_id(random_token());
    return reviewer.make(change);
  };
  const std::string id = make(comment("This strap is narrow.", site.top_cell));
  const std::string last = make(reply(id, "It is widened in the next run."));
  reviewer.report(wire::ReportRequest::CSV);
  make(removal(id, last));
}

void compare(const SoakSite& site, const Shelved& layout, Random& random) {
  Comparer owner(site.endpoint, layout.id, site.owner.credential);
  const Shelved& other = site.layouts[(&layout - site.layouts.data() + 1) % site.layouts.size()];
  const wire::ComparisonNews news = owner.compare(other.id);
  if (!news.has_result()) throw std::runtime_error(news.failure());
  owner.call<wire::OtherPicture>(picture_of(any_camera(1, random)));
}

void reload(const SoakSite& site, const Shelved& layout, Random& random) {
  Reviewer viewer(site.endpoint, layout.id, layout.guest.credential);
  // Zeros after the end make it differ from every earlier revision.
  site.write(layout.name, any_of(site.revisions, random) + std::string(2 * (1 + random() % 30'000), '\0'));
  viewer.until(wire::ServerMessage::kLayout);
}

void upload(const SoakSite& site, const Shelved& /*layout*/, Random& random) {
  const std::string name = random_token(4) + ".gds";
  ask(site, "PUT", "/api/uploads?name=" + name, any_of(site.revisions, random));
  view(site, {.id = site.owner.layout_ids(site.endpoint).at(name), .guest = site.owner}, random);
  ask(site, "DELETE", "/api/uploads?name=" + name);
}

void run_script(const SoakSite& site, const Shelved& layout, Random& random) {
  const std::string query = "?layout=" + layout.id;
  const std::string set = random_token(4) + ".txt";
  ask(site, "GET", "/api/v1/layouts");
  ask(site, "GET", fmt::format("/api/v1/picture{}&size={}x200", query, 200 + random() % 200));
  ask(site, "GET", "/api/v1/comments" + query);
  ask(site, "PUT", "/api/v1/marker-sets" + query + "&name=" + set,
      fmt::format("{} 1000\nwidth\n1 1 0 today\np 1 3\n0 0\n{} 0\n0 900\n", site.top_cell, 1 + random() % 900'000));
  ask(site, "DELETE", "/api/v1/marker-sets" + query + "&set=" + set);
}

void browse(const SoakSite& site, const Shelved& layout, Random& /*random*/) {
  ask(site, "GET", "/");
  ask(site, "GET", "/api/layouts");
  ask(site, "GET", "/api/thumbnail?layout=" + layout.id);
}

void expect_failure(const SoakSite& site, const std::string& layout_id) {
  TestViewer(site.endpoint, layout_id, site.owner.credential).until(wire::ServerMessage::kLoadFailed);
}

void open_corrupt(const SoakSite& site, const Shelved& /*layout*/, Random& /*random*/) {
  expect_failure(site, site.corrupt_id);
}

void open_huge(const SoakSite& site, const Shelved& /*layout*/, Random& /*random*/) {
  expect_failure(site, site.huge_id);
}

/// In mid-load, in mid-gesture with calls under way, in mid-upload and in mid-request.
void break_off(const SoakSite& site, const Shelved& layout, Random& random) {
  TestViewer(site.endpoint, any_of(site.layouts, random).id, site.owner.credential).receive(now_s() + kPatienceS);

  Comparer viewer(site.endpoint, layout.id, site.owner.credential);
  viewer.call<wire::Member>(introduction("designer"));
  viewer.look(any_camera(1, random));
  viewer.start_call(viewer.request_for(comparison_with(any_of(site.layouts, random).id)));
  viewer.receive(now_s() + 0.001 * static_cast<double>(random() % 50));

  const RawConnection uploader(site.endpoint.port);
  uploader.begin_upload("name=" + random_token(4) + ".gds", site.owner.credential, site.revisions[0].size());
  uploader.send(site.revisions[0].substr(0, site.revisions[0].size() / 2));
  RawConnection(site.endpoint.port).send("GET /api/lay");
}

void knock_without_right(const SoakSite& site, const Shelved& layout, Random& /*random*/) {
  if (TestViewer(site.endpoint, layout.id, random_token()).closure().code != wire::CLOSE_CODE_UNAUTHORIZED) {
    throw std::runtime_error("a stranger was not turned away");
  }
}

}  // namespace

const std::vector<Episode>& episodes() {
  static const std::vector<Episode> kAll = {{"view", view},
                                            {"view one cell", view_one_cell},
                                            {"follow", follow},
                                            {"discuss", discuss},
                                            {"compare", compare},
                                            {"reload", reload},
                                            {"upload", upload},
                                            {"script", run_script},
                                            {"browse", browse},
                                            {"corrupt", open_corrupt},
                                            {"too large", open_huge},
                                            {"break off", break_off},
                                            {"stranger", knock_without_right}};
  return kAll;
}

}  // namespace diecast
