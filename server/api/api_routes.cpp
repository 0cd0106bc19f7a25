#include "server/api/api_routes.h"

#include <mutex>

#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/holdings.h"
#include "server/api/answers.h"
#include "server/api/layouts.h"
#include "server/base/arguments.h"
#include "server/markers/marker_routes.h"
#include "server/site/http_status.h"
#include "server/site/site.h"
#include "server/storage/database_error.h"

namespace diecast::api {
namespace {

constexpr uint64_t kMaxFormBytes = 64 << 10;
constexpr size_t kMaxRequestsEach = 16;

using Names = std::set<std::string>;

struct LayoutRoute {
  const char* method;
  const char* path;
  HttpResponse (*answer)(ScriptRequest&);
  Names fields;
};

std::vector<LayoutRoute> layout_routes() {
  const auto with_place = [](Names names) {
    names.insert({"box", "cell", "layers", "hide", "depth", "comment", "marker"});
    return names;
  };
  return {
      {"GET", "layout", describe_layout, {}},
      {"GET", "picture", draw_picture, with_place({"size", "theme"})},
      {"GET", "link", make_plain_link, with_place({})},
      {"GET", "shared-links", list_shared_links, {}},
      {"POST", "shared-links", make_shared_link,
       with_place({"role", "label", "days", "every_revision", "only_cell", "only_layers", "open_all"})},
      {"DELETE", "shared-links", revoke_shared_link, {"id"}},
      {"GET", "comments", list_comments, {"status", "comment", "areas"}},
      {"POST", "comments", add_comment, {"text", "at", "box", "marker", "cell", "layers", "key"}},
      {"POST", "comments/reply", reply_to_comment, {"comment", "text", "key"}},
      {"POST", "comments/resolve", resolve_comment, {"comment"}},
      {"POST", "comments/reopen", reopen_comment, {"comment"}},
      {"GET", "marker-sets", list_marker_sets, {"set"}},
      {"PUT", "marker-sets", attach_marker_set, {"name"}},
      {"DELETE", "marker-sets", remove_marker_set, {"set"}},
      {"GET", "markers", list_markers, {"set", "rule", "waived", "offset", "limit"}},
  };
}

HttpResponse refusal(unsigned status, std::string_view sentence) {
  HttpResponse response = text_response(status, displayable(sentence));
  if (!response.body.ends_with('.')) response.body += '.';
  if (status == 429 || status == 503) response.headers["retry-after"] = "1";
  return response;
}

HttpResponse or_refusal(const std::function<HttpResponse()>& answer) {
  try {
    return answer();
  } catch (const HttpError& error) {
    return refusal(error.status, error.what());
  } catch (const CallError& error) {
    return refusal(http_status_of(error.kind), error.what());
  } catch (const DatabaseError&) {
    throw;  // Its message is for the log.
  } catch (const InputError& error) {
    // The command line's parsers call a field by its option.
    std::string_view sentence = error.what();
    if (sentence.starts_with("--")) sentence.remove_prefix(2);
    return refusal(400, sentence);
  }
}

/// Keeps one script, or the guests of one link, from taking all of the server's errands.
class Queue : public std::enable_shared_from_this<Queue> {
public:
  /// The place is kept until the result is dropped.
  std::shared_ptr<void> join(const std::string& who) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.count(who) >= kMaxRequestsEach) {
      throw HttpError(429, "At most " + std::to_string(kMaxRequestsEach) + " of your requests can be under way.");
    }
    return {nullptr, [queue = shared_from_this(), place = waiting_.insert(who)](void*) {
              const std::scoped_lock again(queue->mutex_);
              queue->waiting_.erase(place);
            }};
  }

private:
  std::mutex mutex_;
  std::multiset<std::string> waiting_;
};

Holdings holdings_or_refusal(Site& site, const Applicant& applicant) {
  Holdings holdings = holdings_of(site.access.database(), applicant);
  if (!holdings.person.empty()) return holdings;
  throw HttpError(
      401,
      applicant.credential.empty()
          ? "Send a token as \"Authorization: Bearer TOKEN\", or behind a sign-in proxy as \"Diecast-Token: TOKEN\"."
          : "The token is wrong, has expired or has been revoked.");
}

Fields query_of(const HttpRequest& request, Names known) {
  Fields fields(std::move(known));
  if (const size_t mark = request.target.find('?'); mark != std::string::npos) {
    fields.add_form(std::string_view(request.target).substr(mark + 1));
  }
  return fields;
}

Listed layout_of(Site& site, const Fields& query) {
  if (!query.has("layout")) {
    if (!site.catalogue.is_library()) return site.catalogue.all()->at(0);
    throw HttpError(400, "The address needs ?layout=ID. /api/v1/find gives the id of a file.");
  }
  std::optional<Listed> layout = site.catalogue.find(lower_case(query.text("layout")));
  if (layout) return std::move(*layout);
  throw HttpError(404, "No layout here has the id " + in_quotes(query.text("layout")) + ". /api/v1/find gives ids.");
}

/// All that is known before the layout is needed. It has no visit, since an errand may end on the network's thread.
struct Accepted {
  Fields fields;
  Applicant applicant;
  Grant grant;
  std::string layout_id;
  std::shared_ptr<void> place_in_queue;  ///< Kept until the answer has been read.
  std::string form;
  FileTray tray{grant.role};  ///< So that a file counts as one in transit.
  uint32_t file = 0;
};

HttpResponse finish(Site& site, const LayoutRoute& route, Accepted& accepted) {
  accepted.fields.add_body(accepted.form);
  if (accepted.fields.has("layout") && lower_case(accepted.fields.text("layout")) != accepted.layout_id) {
    throw HttpError(400, "layout belongs in the address, not in the body.");
  }
  ScriptRequest request(site, accepted.applicant, accepted.grant, accepted.layout_id, std::move(accepted.fields));
  if (accepted.file != 0) request.file = accepted.tray.take(accepted.file);
  HttpResponse response = route.answer(request);
  request.check_admitted();
  return response;
}

HttpResponse accept(Site& site, Queue& queue, const LayoutRoute& route, const HttpRequest& request,
                    const Applicant& applicant) {
  const Holdings holdings = holdings_or_refusal(site, applicant);
  Names known = route.fields;
  known.insert({"layout", "link", "wait"});
  Fields query = query_of(request, std::move(known));
  const Listed layout = layout_of(site, query);
  const Admission admission =
      holdings.admission(layout.id, layout.path, applicant.link_id, hash_on_show(site, layout.id));
  if (!admission.grant)
    throw HttpError(403, admission.link ? admission.why_not() : "You have no access to that layout.");
  Grant grant = *admission.grant;
  grant.address = applicant.address;

  const std::shared_ptr<Accepted> accepted(
      new Accepted{std::move(query), applicant, grant, layout.id, queue.join(grant.party())});
  Errand errand{.max_body_bytes = kMaxFormBytes};
  if (route.answer == attach_marker_set) {
    // These are known before the file is sent.
    check_may_add_markers(grant);
    (void)accepted->fields.required("name");
    if (lower_case(request.header("content-type")).starts_with("multipart/")) {
      throw HttpError(415, "Send the file itself as the body, as curl -T does, and not a form.");
    }
    errand.max_body_bytes = upload_limit_bytes(grant.role);
    accepted->file = accepted->tray.offer("");
  }
  errand.take = [accepted, most_bytes = errand.max_body_bytes](std::string_view part) {
    if (accepted->file == 0) {
      accepted->form += part;
    } else {
      accepted->tray.append(accepted->file, part, most_bytes);
    }
    return std::nullopt;
  };
  errand.finish = [&site, route, accepted] { return or_refusal([&] { return finish(site, route, *accepted); }); };
  return errand_response(std::move(errand));
}

}  // namespace
}  // namespace diecast::api

namespace diecast {

void add_api_routes(Site& site, const std::shared_ptr<Listing>& listing) {
  using namespace api;
  const auto queue = std::make_shared<Queue>();
  const auto add = [&](const std::string& method, const std::string& path, auto answer) {
    const auto guarded = [answer](const HttpRequest& request, const Applicant& applicant) {
      return or_refusal([&] { return answer(request, applicant); });
    };
    site.add({method, "/api/v1/" + path, guarded, method != "GET"});
  };
  const auto add_listing = [&](const std::string& path, const Names& known, auto answer) {
    add("GET", path, [=, &site](const HttpRequest& request, const Applicant& applicant) {
      const LayoutQuery query{site, *listing, applicant, holdings_or_refusal(site, applicant),
                              query_of(request, known)};
      const auto finish_listing = [answer, query, place = queue->join(query.holdings.person)] {
        return or_refusal([&] { return answer(query); });
      };
      return errand_response({.finish = finish_listing});
    });
  };
  add_listing("layouts", {"link"}, list_layouts);
  add_listing("find", {"link", "path"}, find_layout);
  for (const LayoutRoute& route : layout_routes()) {
    add(route.method, route.path, [=, &site](const HttpRequest& request, const Applicant& applicant) {
      return accept(site, *queue, route, request, applicant);
    });
  }
}

}  // namespace diecast
