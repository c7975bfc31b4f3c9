#include "lab/classroom/drill/stored_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/explain/audit/log_files.h"

namespace brokerlab::lab {
namespace {

bool has_text(std::optional<std::string_view> field, std::string_view text) {
  return field && field->find(text) != std::string::npos;
}

// What is wrong with the way in which this record holds the value. Nothing if it does not hold it.
std::optional<std::string> misplacement(const Record& record, const std::string& value) {
  if (has_text(record.value, value)) return "It wrote " + describe_wrapping(*record.value, value);
  const auto in_header = [&](const Record::Header& header) {
    return has_text(header.value, value);
  };
  const bool in_key = has_text(record.key, value);
  if (!in_key && std::ranges::none_of(record.headers, in_header)) return std::nullopt;
  return fmt::format("It wrote {} as {} of a record, and not as its value", in_quotes(value),
                     in_key ? "the key" : "a header");
}

LogCursor log_of_leader(const Snapshot& cluster, const PartitionStatus& partition) {
  const BrokerStatus* const leader = cluster.find(partition.leader());
  return {leader != nullptr ? leader->log_dir : "", partition.partition};
}

// Counts the records that hold a value in any form. Returns what is wrong with the first of them.
std::optional<std::string> count_in_any_form(const Snapshot& cluster, const TopicStatus& topic,
                                             const std::vector<DrillValue*>& values) {
  std::optional<std::string> first;
  for (const PartitionStatus& partition : topic.partitions) {
    for (LogCursor log = log_of_leader(cluster, partition); log.record(); log.advance()) {
      for (DrillValue* const value : values) {
        const std::optional<std::string> wrong = misplacement(*log.record(), value->text);
        if (wrong) ++value->copies;
        if (!first) first = wrong;
      }
    }
  }
  return first;
}

}  // namespace

StoredValues count_copies(const Snapshot& cluster, const std::string& topic,
                          const std::vector<DrillValue*>& values) {
  StoredValues stored;
  std::optional<std::string> unknown_record;
  for (DrillValue* const value : values) value->copies = 0;
  for (LogCursor log = log_of_leader(cluster, cluster.partition({topic, 0})); log.record();
       log.advance()) {
    // A line end does no harm, and many programs leave it on a line that they have read.
    const std::string_view text = trim(log.record()->value.value_or(""));
    const auto found = std::ranges::find(values, text, &DrillValue::text);
    if (found != values.end()) {
      ++(*found)->copies;
      stored.any_as_given = true;
    } else if (!unknown_record) {
      unknown_record = text;
    }
  }

  std::vector<DrillValue*> missing = values;
  std::erase_if(missing, [](const DrillValue* value) { return value->copies > 0; });
  if (const auto wrong = count_in_any_form(cluster, cluster.topic(topic), missing)) {
    stored.problem = *wrong + ". Write each value, just as it is given, as the value of a record.";
  }
  // A program that writes to the right topic may also keep a copy in another. That copy does not
  // excuse a loss.
  if (stored.problem || stored.any_as_given) return stored;

  for (const auto& [name, other] : cluster.topics) {
    if (name == topic || !count_in_any_form(cluster, other, missing)) continue;
    stored.problem = fmt::format(
        "It wrote its values to the topic {}. Write them to the topic that it is given, {}.",
        in_quotes(name), in_quotes(topic));
    return stored;
  }
  if (unknown_record) {
    stored.copies_are_known = false;
    stored.problem = fmt::format(
        "It wrote records such as {}, in which the drill finds none of its values. Write each "
        "value just as it is given, with no encoding.",
        in_quotes(*unknown_record));
  }
  return stored;
}

std::string describe_wrapping(std::string_view text, std::string_view value) {
  text = trim(text);
  std::string_view how = "with other text around it";
  if ((text.starts_with('{') || text.starts_with('[')) && has_text(text, "\"")) {
    how = "wrapped in JSON";
  } else if (text.starts_with("b'")) {
    how = "as Python shows bytes that were not decoded";
  } else if (text.starts_with('"')) {
    how = "between quotes, as a string of JSON";
  } else if (text.starts_with('\'')) {
    how = "between quotes";
  } else if (text.ends_with(value)) {
    how = "with a prefix";
  } else if (text.starts_with(value)) {
    how = "with more text after it";
  }
  return fmt::format("the value {} {}: {}", value, how, in_quotes(text));
}

}  // namespace brokerlab::lab
