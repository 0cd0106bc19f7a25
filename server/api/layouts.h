#pragma once

#include "server/access/holdings.h"
#include "server/api/fields.h"
#include "server/net/http.h"

namespace diecast {
class Listing;
class Site;
}  // namespace diecast

namespace diecast::api {

/// A request about the whole catalogue, from somebody who is known. It loads no layout.
struct LayoutQuery {
  Site& site;
  Listing& listing;
  Applicant applicant;
  Holdings holdings;
  Fields fields;
};

HttpResponse list_layouts(const LayoutQuery& query);
HttpResponse find_layout(const LayoutQuery& query);

}  // namespace diecast::api
