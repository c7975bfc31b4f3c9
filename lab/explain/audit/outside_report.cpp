#include "lab/explain/audit/outside_report.h"

#include <fmt/core.h>

#include <ranges>

#include "brokerd/base/text.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/timeline.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kClientsShownMax = 20;  // Of producers, and of readers. The JSON has all.
constexpr std::string_view kDuplicatesUnknown =
    "The duplicates of outside clients are unknown: only an application knows whether it meant to "
    "send a "
    "key and value twice.";

// "175 lost", "at least 3 lost" or "unknown how many lost".
std::string count_of_missing(const Console& console, std::int64_t count, bool may_be_more,
                             std::string_view what) {
  if (count == 0 && !may_be_more) return fmt::format("0 {}", what);
  const std::string text =
      count == 0 ? fmt::format("unknown how many {}", what)
                 : fmt::format("{}{} {}", may_be_more ? "at least " : "", count, what);
  return console.styled(count == 0 ? Style::kWarning : Style::kBad, text);
}

std::string describe_producer(const Console& console, const OutsideProducer& producer) {
  std::vector<std::string> parts{
      fmt::format("{} {} with {}", producer.acked, producer.acks == 0 ? "received" : "acknowledged",
                  acks_name(producer.acks)),
      count_of_missing(console, producer.lost, !producer.is_lost_known(),
                       producer.acks == 0 ? "of them lost" : "lost")};
  const auto add = [&](std::int64_t count, std::string_view what) {
    if (count == 0) return;
    parts.push_back(console.styled(Style::kWarning, fmt::format("{} {}", count, what)));
  };
  add(producer.duplicated, "duplicated");
  add(producer.unavailable, "unavailable");
  add(producer.uncommitted, "not yet readable");
  return shown_client(producer.client) + ": " + join(parts, ", ");
}

std::string describe_reader(const Console& console, const OutsideReader& reader) {
  return fmt::format(
      "{}: {} fetched, {}", shown_client(reader.client), reader.read,
      count_of_missing(console, reader.taken_back, reader.may_have_lost_more, "taken back"));
}

}  // namespace

std::string shown_client(std::string_view client_id) {
  return client_id.empty() ? "(no client id)" : printable(client_id);
}

std::string describe_outside_clients(const Console& console, const Audit& audit) {
  std::vector<std::string> lines;
  const auto add_all = [&](const auto& clients, const auto& describe, const char* noun) {
    for (const auto& client : clients | std::views::take(kClientsShownMax)) {
      lines.push_back("  " + wrap(describe(console, client), 4, kLineWidth - 2));
    }
    if (clients.size() <= kClientsShownMax) return;
    lines.push_back(fmt::format("  ... and {} more {}: --json has all.",
                                clients.size() - kClientsShownMax, noun));
  };
  add_all(audit.outside.producers, describe_producer, "producers");
  add_all(audit.outside.readers, describe_reader, "readers");
  if (!audit.uncounted.empty()) lines.push_back(wrap(describe_uncounted(audit)));
  if (audit.outside.may_have_more_duplicates) lines.push_back(wrap(kDuplicatesUnknown));
  if (lines.empty()) return "";
  return fmt::format("Clients of {} from outside the lab, as the brokers saw them\n{}", audit.topic,
                     join(lines, "\n"));
}

std::string describe_outside_duplicates(const Audit& audit) {
  std::vector<std::string> lines;
  for (const OutsideProducer& producer : audit.outside.producers) {
    if (producer.duplicated == 0 || lines.size() == kClientsShownMax) continue;
    lines.push_back(fmt::format("The retries of {} left {} in the log.",
                                shown_client(producer.client),
                                counted(producer.duplicated, "duplicate")));
  }
  if (audit.outside.may_have_more_duplicates) lines.emplace_back(kDuplicatesUnknown);
  if (audit.misses_clients) lines.push_back(describe_uncounted(audit));
  return join(lines, "\n");
}

std::string describe_uncounted(const Audit& audit) {
  if (audit.misses_clients) {
    return "Kafka's brokers do not note what they tell clients, so it is unknown what became of "
           "the writes of the script's programs.";
  }
  if (audit.uncounted.empty()) return "";
  return fmt::format(
      "Brokers of release 1.1.0 acknowledged outside writes to {}, and did not count them. The "
      "audit can only check that those writes are still there.",
      name_partitions(audit.topic, audit.uncounted));
}

std::string describe_outside_loss(const std::string& topic, const WriteRange& range) {
  const Offset from = range.from.value_or(kNoOffset);
  const Offset last = range.to.value_or(kNoOffset) + -1;
  const std::string place = from == last ? fmt::format("at offset {}", from)
                            : range.count == last - from + 1
                                ? fmt::format("at offsets {}-{}", from, last)
                                : fmt::format("among offsets {}-{}", from, last);
  std::string how = fmt::format("Broker {} {} {} with {}, {}.", range.broker,
                                range.acks == 0 ? "received" : "acknowledged",
                                range.count == 1 ? "it" : "them", acks_name(range.acks), place);
  if (range.acks == 0) how += " No broker can count the writes with acks=0 that never reached one.";
  if (!range.is_exact) how += " The notes no longer say which of these offsets were this client's.";
  return fmt::format(
      "{}\n  {}",
      wrap(fmt::format("{} lost {}{} of {}.", to_string(TopicPartition{topic, range.partition}),
                       range.is_exact ? "" : "at least ", counted(range.count, "record"),
                       shown_client(range.client)),
           2),
      wrap(how, 2, kLineWidth - 2));
}

Json outside_producers_json(const Audit& audit) {
  std::vector<Json> entries;
  entries.reserve(audit.outside.producers.size());
  const bool knows_duplicates = audit.unreadable.empty() && !audit.outside.may_have_more_duplicates;
  for (const OutsideProducer& producer : audit.outside.producers) {
    entries.push_back(
        Json::object({{"client", producer.client},
                      {"acks", producer.acks},
                      {"acked", producer.acks == 0 ? 0 : producer.acked},
                      {"received", producer.acks == 0 ? Json(producer.acked) : Json()},
                      {"lost", producer.is_lost_known() ? Json(producer.lost) : Json()},
                      {"lost_at_least", producer.lost},
                      {"duplicated", knows_duplicates ? Json(producer.duplicated) : Json()},
                      {"duplicated_at_least", producer.duplicated},
                      {"unavailable", producer.unavailable},
                      {"uncommitted", producer.uncommitted}}));
  }
  return Json::array(entries);
}

Json outside_readers_json(const Audit& audit) {
  std::vector<Json> entries;
  entries.reserve(audit.outside.readers.size());
  for (const OutsideReader& reader : audit.outside.readers) {
    entries.push_back(
        Json::object({{"client", reader.client},
                      {"fetched", reader.read},
                      {"taken_back", reader.may_have_lost_more ? Json() : Json(reader.taken_back)},
                      {"taken_back_at_least", reader.taken_back}}));
  }
  return Json::array(entries);
}

Json ranges_json(const std::vector<WriteRange>& ranges) {
  std::vector<Json> entries;
  entries.reserve(ranges.size());
  for (const WriteRange& range : ranges) {
    entries.push_back(Json::object({{"partition", range.partition},
                                    {"from", range.from},
                                    {"to", range.to},
                                    {"epoch", range.epoch},
                                    {"broker", range.broker},
                                    {"client", range.client},
                                    {"acks", range.acks},
                                    {"count", range.count},
                                    {"exact", range.is_exact}}));
  }
  return Json::array(entries);
}

}  // namespace brokerlab::lab
