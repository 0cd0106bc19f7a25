#pragma once

#include "server/api/script_request.h"

// One function for each request of docs/api.md that is about one layout. Besides `HttpError` and `CallError`, they
// throw `InputError` for a value that cannot be used.

namespace diecast::api {

HttpResponse describe_layout(ScriptRequest& request);
HttpResponse draw_picture(ScriptRequest& request);

HttpResponse make_plain_link(ScriptRequest& request);
HttpResponse list_shared_links(ScriptRequest& request);
HttpResponse make_shared_link(ScriptRequest& request);
HttpResponse revoke_shared_link(ScriptRequest& request);

HttpResponse list_comments(ScriptRequest& request);
HttpResponse add_comment(ScriptRequest& request);
HttpResponse reply_to_comment(ScriptRequest& request);
HttpResponse resolve_comment(ScriptRequest& request);
HttpResponse reopen_comment(ScriptRequest& request);

HttpResponse list_marker_sets(ScriptRequest& request);
HttpResponse attach_marker_set(ScriptRequest& request);
HttpResponse remove_marker_set(ScriptRequest& request);
HttpResponse list_markers(ScriptRequest& request);

}  // namespace diecast::api
