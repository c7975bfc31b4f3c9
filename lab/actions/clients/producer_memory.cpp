#include "lab/actions/clients/producer_memory.h"

#include <fmt/core.h>

#include <stdexcept>

#include "brokerd/base/text.h"
#include "brokerd/config/properties.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kProducersVersion = "1";

std::string producers_folder(const std::string& lab_folder) {
  return lab_folder + "/clients/producers";
}

std::string producers_path(const std::string& lab_folder, const std::string& id) {
  return fmt::format("{}/{}.properties", producers_folder(lab_folder), id);
}

void put_memory(Properties& stored, const std::string& prefix, const ProducerMemory& memory) {
  stored[prefix + "id"] = std::to_string(memory.id);
  stored[prefix + "epoch"] = std::to_string(memory.epoch);
  stored[prefix + "ended"] = std::to_string(memory.transactions_ended);
  stored[prefix + "open"] = memory.is_open ? "1" : "0";
  stored[prefix + "failed"] = memory.has_failed ? "1" : "0";
  for (const auto& [partition, sequence] : memory.next_sequences)
    stored[fmt::format("{}sequence.{}", prefix, partition)] = std::to_string(sequence);
  for (const std::string& partition : memory.added)
    stored[fmt::format("{}added.{}", prefix, partition)] = "1";
}

std::optional<ProducerMemory> take_memory(const Properties& stored, const std::string& prefix) {
  if (!stored.contains(prefix + "id")) return std::nullopt;
  ProducerMemory memory;
  for (const auto& [whole_key, text] : stored) {
    if (!whole_key.starts_with(prefix)) continue;
    const std::string key = whole_key.substr(prefix.size());
    const auto number = parse_integer(text);
    if (!number || *number < 0) throw std::runtime_error("it is damaged");
    const std::string partition = key.substr(key.find('.') + 1);
    if (key == "id") memory.id = *number;
    if (key == "epoch") memory.epoch = static_cast<std::int16_t>(*number);
    if (key == "ended") memory.transactions_ended = *number;
    if (key == "open") memory.is_open = *number != 0;
    if (key == "failed") memory.has_failed = *number != 0;
    if (key.starts_with("sequence."))
      memory.next_sequences[partition] = static_cast<std::int32_t>(*number);
    if (key.starts_with("added.")) memory.added.insert(partition);
  }
  return memory;
}

}  // namespace

StoredProducers read_producers(const std::string& lab_folder, const std::string& id) {
  const std::string path = producers_path(lab_folder, id);
  const auto text = read_file(path);
  if (!text) return {};
  try {
    Properties stored;  // parse_properties would change the capitals in a topic's id.
    for (const PropertyLine& line : property_lines(*text)) stored[line.key] = line.value;
    if (stored["version"] != kProducersVersion)
      throw std::runtime_error(fmt::format("it does not have format {}", kProducersVersion));
    return {take_memory(stored, "latest."), take_memory(stored, "zombie.")};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("Cannot read {}: {}. Delete it, and start a new producer.",
                                         printable(path), error.what()));
  }
}

void store_producers(const std::string& lab_folder, const std::string& id,
                     const StoredProducers& producers) {
  Properties stored{{"version", kProducersVersion}};
  if (producers.latest) put_memory(stored, "latest.", *producers.latest);
  if (producers.zombie) put_memory(stored, "zombie.", *producers.zombie);
  make_folder(producers_folder(lab_folder), 1);
  replace_file(producers_path(lab_folder, id), format_properties(stored));
}

}  // namespace brokerlab::lab
