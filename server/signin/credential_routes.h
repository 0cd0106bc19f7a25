#pragma once

namespace diecast {

class Site;

/// Trading a code for a credential, and giving that up.
void add_credential_routes(Site& site);

}  // namespace diecast
