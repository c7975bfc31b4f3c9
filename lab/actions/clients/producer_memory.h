// What a transactional producer keeps in its memory. The lab keeps it in a file, so that one
// producer can live through several commands. docs/topics-and-data.md has the format.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>

#include "brokerd/log/record_batch.h"

namespace brokerlab::lab {

struct ProducerMemory {
  std::int64_t id = kNoProducerId;
  std::int16_t epoch = -1;
  std::int64_t transactions_ended = 0;
  bool is_open = false;
  // A write has failed. Nobody knows whether it is in the log, so the producer can only abort.
  bool has_failed = false;
  // Both are by "TOPIC_ID-PARTITION", so that a topic which is made again starts afresh.
  std::map<std::string, std::int32_t> next_sequences;
  std::set<std::string> added;  // To the open transaction.
};

// The last two producers that ctl has started with one transactional id.
struct StoredProducers {
  std::optional<ProducerMemory> latest;
  std::optional<ProducerMemory> zombie;
};

// A damaged file throws std::runtime_error, with its path.
[[nodiscard]] StoredProducers read_producers(const std::string& lab_folder, const std::string& id);
void store_producers(const std::string& lab_folder, const std::string& id,
                     const StoredProducers& producers);

}  // namespace brokerlab::lab
