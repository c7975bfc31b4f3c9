#include "brokerd/log/producer_states.h"

#include <fmt/core.h>

#include <utility>

#include "brokerd/log/checked_list.h"

namespace brokerlab {
namespace {

constexpr std::int16_t kSnapshotVersion = 1;

struct SnapshotEntry {
  std::int64_t producer_id = 0;
  std::int16_t producer_epoch = 0;
  std::int32_t last_sequence = 0;
  Offset last_offset{0};
  std::int32_t offset_delta = 0;
  std::int64_t timestamp = 0;
  std::int32_t coordinator_epoch = -1;
  Offset transaction_start = kNoOffset;
  static void describe(auto& wire, auto& self) {
    wire.field(self.producer_id);
    wire.field(self.producer_epoch);
    wire.field(self.last_sequence);
    wire.field(self.last_offset);
    wire.field(self.offset_delta);
    wire.field(self.timestamp);
    wire.field(self.coordinator_epoch);
    wire.field(self.transaction_start);
  }
};

// Sequence numbers wrap from 2^31 - 1 to 0.
std::int32_t add_to_sequence(std::int32_t sequence, std::int64_t count) {
  return static_cast<std::int32_t>((sequence + count) & INT32_MAX);
}

Refusal refuse_sequence(std::int32_t expected, const BatchHeader& batch) {
  return {Error::kOutOfOrderSequenceNumber,
          fmt::format("The next sequence number is {}, not {}.", expected, batch.base_sequence)};
}

}  // namespace

std::int32_t ProducerState::last_sequence() const {
  if (batches.empty()) return -1;
  return add_to_sequence(batches.back().base_sequence, batches.back().last_offset_delta);
}

const ProducerState* ProducerStates::find(std::int64_t id) const {
  const auto found = producers_.find(id);
  return found == producers_.end() ? nullptr : &found->second;
}

std::optional<BatchHeader> ProducerStates::find_duplicate(const BatchHeader& batch) const {
  const ProducerState* const producer = find(batch.producer_id);
  if (producer == nullptr) return std::nullopt;
  for (const BatchHeader& known : producer->batches) {
    if (known.producer_epoch == batch.producer_epoch &&
        known.base_sequence == batch.base_sequence &&
        known.last_offset_delta == batch.last_offset_delta) {
      return known;
    }
  }
  return std::nullopt;
}

std::optional<Refusal> ProducerStates::check_epoch(std::int64_t id, std::int16_t epoch) const {
  const ProducerState* const producer = find(id);
  if (producer == nullptr || epoch >= producer->epoch) return std::nullopt;
  return Refusal{Error::kInvalidProducerEpoch,
                 fmt::format("The producer is at epoch {}.", producer->epoch)};
}

std::optional<Refusal> ProducerStates::check_sequence(const BatchHeader& batch) const {
  if (auto refusal = check_epoch(batch.producer_id, batch.producer_epoch)) return refusal;
  // An earlier batch was refused because its verification failed, and will be sent again.
  const auto verification = verifications_.find(batch.producer_id);
  if (verification != verifications_.end() && batch.is_transactional() &&
      batch.base_sequence > verification->second->lowest_sequence) {
    return refuse_sequence(verification->second->lowest_sequence, batch);
  }
  const ProducerState* const producer = find(batch.producer_id);
  // Its earlier batches may have been deleted, so an unknown producer may start anywhere.
  if (producer == nullptr) return std::nullopt;
  const std::int32_t expected =
      batch.producer_epoch == producer->epoch ? add_to_sequence(producer->last_sequence(), 1) : 0;
  if (batch.base_sequence != expected) return refuse_sequence(expected, batch);
  if (producer->transaction_start && !batch.is_transactional()) {
    return Refusal{Error::kInvalidTxnState,
                   "The producer has an open transaction, and this batch is not part of it."};
  }
  return std::nullopt;
}

std::optional<Refusal> ProducerStates::check_marker(const Marker& marker, bool raises_epoch) const {
  if (auto refusal = check_epoch(marker.producer_id, marker.producer_epoch)) return refusal;
  const ProducerState* const producer = find(marker.producer_id);
  if (producer == nullptr) return std::nullopt;
  // It is a late copy of the last marker. In the older protocol it would end the next transaction.
  if (raises_epoch && producer->transaction_start && marker.producer_epoch == producer->epoch) {
    return Refusal{Error::kInvalidProducerEpoch, "The marker belongs to an earlier transaction."};
  }
  if (marker.coordinator_epoch >= producer->coordinator_epoch) return std::nullopt;
  return Refusal{Error::kTransactionCoordinatorFenced,
                 fmt::format("The coordinator is at epoch {}.", producer->coordinator_epoch)};
}

VerificationGuard ProducerStates::begin_verification(const BatchHeader& batch, bool raises_epoch,
                                                     std::int64_t unix_time_ms) {
  const Verification asked{batch.producer_epoch, batch.base_sequence, raises_epoch, unix_time_ms};
  std::shared_ptr<Verification>& known = verifications_[batch.producer_id];
  if (!known) known = std::make_shared<Verification>(asked);
  const bool is_earlier =
      asked.epoch == known->epoch && asked.lowest_sequence < known->lowest_sequence;
  if (asked.epoch > known->epoch || is_earlier) *known = asked;
  return known;
}

ProducerState& ProducerStates::state_after(const BatchHeader& appended) {
  ProducerState& producer = producers_[appended.producer_id];
  if (producer.epoch != appended.producer_epoch) producer.batches.clear();
  producer.epoch = appended.producer_epoch;
  producer.last_timestamp = appended.max_timestamp;
  const auto verification = verifications_.find(appended.producer_id);
  if (verification == verifications_.end() || !appended.is_transactional()) return producer;
  // In the newer protocol, a marker with the same epoch ends the transaction before this one.
  const bool is_earlier_marker = appended.is_control() && verification->second->raises_epoch &&
                                 appended.producer_epoch == verification->second->epoch;
  if (!is_earlier_marker) verifications_.erase(verification);
  return producer;
}

void ProducerStates::note(const BatchHeader& appended) {
  if (appended.producer_id <= kNoProducerId || appended.is_control()) return;
  ProducerState& producer = state_after(appended);
  if (producer.batches.size() == kBatchesRemembered)
    producer.batches.erase(producer.batches.begin());
  producer.batches.push_back(appended);
  if (appended.is_transactional() && !producer.transaction_start) {
    producer.transaction_start = appended.base_offset;
    open_[appended.base_offset] = appended.producer_id;
  }
}

std::optional<AbortedTransaction> ProducerStates::note_marker(const BatchHeader& appended,
                                                              const Marker& marker) {
  if (appended.producer_id <= kNoProducerId) return std::nullopt;
  ProducerState& producer = state_after(appended);
  producer.coordinator_epoch = marker.coordinator_epoch;
  // A marker may come twice, or for a partition to which the transaction wrote nothing.
  const std::optional<Offset> start = std::exchange(producer.transaction_start, std::nullopt);
  if (!start) return std::nullopt;
  open_.erase(*start);
  unreplicated_.push_back({*start, appended.base_offset});
  if (marker.commit) return std::nullopt;
  return AbortedTransaction{appended.producer_id, *start, appended.base_offset,
                            open_.empty() ? appended.end_offset() : open_.begin()->first};
}

void ProducerStates::note_high_watermark(Offset offset) {
  while (!unreplicated_.empty() && unreplicated_.front().marker_offset < offset)
    unreplicated_.pop_front();
}

std::optional<Offset> ProducerStates::first_unstable_offset() const {
  std::optional<Offset> first;
  if (!open_.empty()) first = open_.begin()->first;
  for (const Ended& ended : unreplicated_) {
    if (!first || ended.first_offset < *first) first = ended.first_offset;
  }
  return first;
}

bool ProducerStates::is_latest_of_its_producer(const BatchHeader& batch) const {
  const ProducerState* const producer = find(batch.producer_id);
  if (producer == nullptr) return false;
  if (producer->batches.empty())
    return batch.is_control() && batch.producer_epoch == producer->epoch;
  return producer->batches.back().base_offset == batch.base_offset;
}

std::int64_t ProducerStates::forget_silent_since(std::int64_t unix_time_ms) {
  std::erase_if(verifications_,
                [&](const auto& entry) { return entry.second->began_at_ms <= unix_time_ms; });
  return static_cast<std::int64_t>(std::erase_if(producers_, [&](const auto& entry) {
    return !entry.second.transaction_start && entry.second.last_timestamp <= unix_time_ms;
  }));
}

std::string ProducerStates::format() const {
  std::vector<SnapshotEntry> entries;
  for (const auto& [id, producer] : producers_) {
    const bool has_batch = !producer.batches.empty();
    entries.push_back({id, producer.epoch, producer.last_sequence(),
                       has_batch ? producer.batches.back().last_offset() : kNoOffset,
                       has_batch ? producer.batches.back().last_offset_delta : 0,
                       producer.last_timestamp, producer.coordinator_epoch,
                       producer.transaction_start.value_or(kNoOffset)});
  }
  return format_checked_list(kSnapshotVersion, entries);
}

std::optional<ProducerStates> ProducerStates::parse(std::string_view snapshot) {
  const auto entries = parse_checked_list<SnapshotEntry>(kSnapshotVersion, snapshot);
  if (!entries) return std::nullopt;
  ProducerStates states;
  for (const SnapshotEntry& entry : *entries) {
    if (entry.producer_id <= kNoProducerId || states.find(entry.producer_id) != nullptr) continue;
    ProducerState& producer = states.producers_[entry.producer_id];
    producer = {entry.producer_epoch, {}, entry.timestamp, entry.coordinator_epoch};
    if (entry.transaction_start >= Offset{0}) {
      producer.transaction_start = entry.transaction_start;
      states.open_[entry.transaction_start] = entry.producer_id;
    }
    if (entry.last_offset == kNoOffset) continue;  // Its epoch has only a marker so far.
    if (entry.offset_delta < 0 || entry.last_offset < Offset{entry.offset_delta} ||
        entry.last_offset > Offset{INT64_MAX - 1}) {
      return std::nullopt;
    }
    const std::int64_t back = -std::int64_t{entry.offset_delta};
    producer.batches.push_back({.base_offset = entry.last_offset + back,
                                .last_offset_delta = entry.offset_delta,
                                .max_timestamp = entry.timestamp,
                                .producer_id = entry.producer_id,
                                .producer_epoch = entry.producer_epoch,
                                .base_sequence = add_to_sequence(entry.last_sequence, back)});
  }
  return states;
}

}  // namespace brokerlab
