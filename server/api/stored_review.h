#pragma once

#include "server/api/script_request.h"
#include "server/review/record.h"

namespace diecast::api {

/// The review as the applicant may know it. The layout is loaded only if the answer depends on it: for a link with a
/// scope, for notes on comparisons, and with `areas` for comments on other revisions, whose areas and cells may have
/// changed. Without `areas` those may be left as they were written.
Record read_review(ScriptRequest& request, bool areas);

}  // namespace diecast::api
