#include "lab/backends/sim/checks/log_mirror.h"
#include "brokerd/log/segment.h"

#include <algorithm>

namespace brokerlab::sim {

const StoredRecord* StoredRecords::at(Offset offset) const {
  if (offset < Offset{0} || offset >= end()) return nullptr;
  return records_[raw(offset)].fingerprint != 0 ? &records_[raw(offset)] : nullptr;
}

void StoredRecords::put(Offset offset, const StoredRecord& record) {
  extend_to(after(offset));
  records_[raw(offset)] = record;
}

void StoredRecords::extend_to(Offset offset) {
  if (offset > end()) records_.resize(raw(offset));
}

bool StoredRecords::keeps(Offset offset, const StoredRecords& other) const {
  const StoredRecord* const wanted = other.at(offset);
  if (wanted == nullptr || offset < start) return true;
  if (const StoredRecord* held = at(offset)) return held->fingerprint == wanted->fingerprint;
  if (wanted->is_transactional && offset < end()) return true;
  return has_later(offset, wanted->key) || other.has_later(offset, wanted->key);
}

bool StoredRecords::has_later(Offset offset, std::size_t key) const {
  return key != 0 && offset < end() &&
         std::any_of(records_.begin() + raw(offset) + 1, records_.end(),
                     [&](const StoredRecord& later) { return later.key == key; });
}

void LogMirror::note_change(std::string_view appended) {
  if (!appended.empty() && (outdated_ || add(appended))) return;
  outdated_ = rewritten_ = true;
}

const StoredRecords& LogMirror::records() {
  if (!std::exchange(outdated_, false)) return records_;
  records_ = {};
  std::optional<Offset> start;
  for (auto file = drive_.files.lower_bound(folder_);
       file != drive_.files.end() && file->first.starts_with(folder_); ++file) {
    const auto base = parse_offset_file_name(file->first.substr(folder_.size()), ".log");
    if (!base) continue;
    if (!start) start = base;
    add(file->second->bytes);
  }
  records_.start = start.value_or(Offset{0});
  return records_;
}

// It returns false if the bytes end in an incomplete or damaged batch.
bool LogMirror::add(std::string_view batches) {
  const std::hash<std::string_view> hash;
  while (const auto header = parse_intact_batch(batches)) {
    RecordReader reader(*header, batches.substr(0, header->size));
    while (const Record* record = reader.next()) {
      StoredRecord stored{.key = record->key ? hash(*record->key) : 0,
                          .producer_id = header->producer_id,
                          .id = lab::id_of_record(*record).value_or(lab::RecordId{}),
                          .is_transactional = header->is_transactional()};
      for (const std::size_t part :
           {stored.key, hash(record->value.value_or("")), std::size_t(stored.id.run),
            std::size_t(stored.id.index), std::size_t(raw(header->leader_epoch))}) {
        stored.fingerprint = (stored.fingerprint + part) * 0x9e3779b97f4a7c15 + 1;
      }
      records_.put(record->offset, stored);
    }
    batches.remove_prefix(header->size);
  }
  return batches.empty();
}

}  // namespace brokerlab::sim
