#include "brokerd/seam/tap.h"

#include <algorithm>

#include "brokerd/base/crc32c.h"
#include "brokerd/wire/big_endian.h"

namespace brokerlab {

Uuid tap_subject_of_group(std::string_view group) {
  Uuid subject;
  wire::store(reinterpret_cast<char*>(subject.bytes.data()), crc32c(group));
  return subject;
}

void Tap::note(TapNote added) {
  added.broker = self_;
  added.began = added.last = clock_.now();
  // Compaction comes back to old epochs. A leader never does, so its older notes are forgotten
  // here.
  const LeaderEpoch epoch = added.kind == TapNote::Kind::kDeleted ? added.epoch : kNoLeaderEpoch;
  const auto [entry, is_first] =
      latest_.try_emplace({added.kind, added.partition, added.subject, epoch});
  auto& [number, latest] = entry->second;
  if (is_first || latest.epoch != added.epoch) {
    number = count_++;
  } else {
    added.began = latest.began;
    added.from = std::min(added.from, latest.from);
    added.to = std::max(added.to, latest.to);
  }
  latest = added;
  store(number, latest);
}

void Tap::note_client(TapNote::Kind kind, std::string_view client_id, const Uuid& subject) {
  constexpr std::uint32_t kClientNumbers = 1024;  // A bound, for clients that make up ever new ids.
  if (!is_outside(client_id)) return;
  const auto number = static_cast<std::int32_t>(crc32c(client_id) % kClientNumbers);
  note({.subject = subject, .partition = number, .kind = kind});
}

}  // namespace brokerlab
