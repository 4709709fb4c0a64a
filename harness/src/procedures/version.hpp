#pragma once

namespace forkwise {

extern const char *const own_version;
/// The git commit that was built, with "-dirty" if files had changed; empty outside a checkout.
extern const char *const own_commit;

} // namespace forkwise
