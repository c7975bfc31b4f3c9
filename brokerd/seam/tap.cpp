#include "brokerd/seam/tap.h"

#include <algorithm>

#include "brokerd/base/crc32c.h"
#include "brokerd/seam/client_book.h"
#include "brokerd/seam/trace_entry.h"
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

void Tap::note_write(std::string_view client_id, std::int16_t acks, const EpochRange& range) {
  note_told(client_id, acks, false, range);
}

void Tap::note_read(std::string_view client_id, const EpochRange& range) {
  note_told(client_id, 0, true, range);
}

void Tap::note_told(std::string_view client_id, std::int16_t acks, bool is_read,
                    const EpochRange& range) {
  client_book().add({.topic = range.topic,
                     .partition = range.partition,
                     .epoch = range.epoch,
                     .broker = self_,
                     .acks = acks,
                     .is_read = is_read ? std::uint16_t{1} : std::uint16_t{0},
                     .client = ClientSeries::Name(client_id)},
                    range.from, range.to, clock_.now());
}

void Tap::note_cut(const Uuid& topic, std::int32_t partition, Offset end) {
  client_book().note_cut(topic, partition, end);
}

void Tap::trace(TraceEntry& entry) {
  entry.time = clock_.now();
  entry.broker = self_;
  store_trace(entry);
}

}  // namespace brokerlab
