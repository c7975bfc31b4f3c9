// How the registry tells its users that it may have lost its latest writes.
#pragma once

namespace brokerlab::shm {

// Made when the registry is opened after a crash of the host, which may have cost it its last
// kUnsyncedTransactionsMax transactions. The transaction that deletes it is synced at once.
inline constexpr const char* kHostCrashedPath = "/host_crashed";
inline constexpr int kUnsyncedTransactionsMax = 256;

}  // namespace brokerlab::shm
