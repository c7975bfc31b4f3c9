#include "lab/cluster/journal_line.h"

#include <simdjson.h>

#include <algorithm>
#include <bitset>
#include <cmath>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

namespace dom = simdjson::dom;

constexpr double kJournalTimeMaxMs = 1e12;  // 31 years.
constexpr std::size_t kRequiredEventFields = 8;

// Each `read_value` returns false if the value is of the wrong type.
template <class Value>
bool read_value(dom::element json, Value& value) {
  return json.get(value) == simdjson::SUCCESS;
}

bool read_value(dom::element json, std::int32_t& value) {
  std::int64_t number = 0;
  if (!read_value(json, number) || number < INT32_MIN || number > INT32_MAX) return false;
  value = static_cast<std::int32_t>(number);
  return true;
}

bool read_value(dom::element json, BrokerId& broker) {
  std::int32_t number = 0;
  if (!read_value(json, number)) return false;
  broker = BrokerId{number};
  return true;
}

bool read_value(dom::element json, EventId& id) {
  id = EventId::kNone;
  std::string_view text;
  if (!read_value(json, text)) return json.is_null();
  if (!text.starts_with('e')) return true;
  id = static_cast<EventId>(std::max<std::int64_t>(parse_integer(text.substr(1)).value_or(0), 0));
  return true;
}

bool read_value(dom::element json, Instant& time) {
  double ms = 0;
  if (!read_value(json, ms) || ms < 0 || ms > kJournalTimeMaxMs) return false;
  time = Instant{std::chrono::microseconds{std::llround(ms * 1000)}};
  return true;
}

bool read_value(dom::element json, Fact& fact) {
  if (dom::array list; read_value(json, list)) {
    BrokerList& brokers = fact.value.emplace<BrokerList>();
    for (const dom::element each : list) {
      if (!read_value(each, brokers.emplace_back())) return false;
    }
    return true;
  }
  if (std::string_view text; read_value(json, text)) {
    fact.value = std::string(text);
    return true;
  }
  return read_value(json, fact.value.emplace<std::int64_t>());
}

// It passes over fields that it does not know, which a later release may have added.
bool read_event_line(std::string_view line, EventOutline& event, dom::object& facts) {
  thread_local dom::parser parser;
  dom::object fields;
  if (parser.parse(line.data(), line.size()).get(fields) != simdjson::SUCCESS) return false;
  std::int64_t version = 0;
  bool has_partition = false;
  std::bitset<kRequiredEventFields> required_seen;
  for (const auto [name, json] : fields) {
    bool is_valid = true;
    const auto read_required = [&, json = json](std::size_t number, auto& value) {
      required_seen.set(number);
      is_valid = read_value(json, value);
    };
    if (name == "version") read_required(0, version);
    if (name == "id") read_required(1, event.id);
    if (name == "time_ms") read_required(2, event.time);
    if (name == "actor") read_required(3, event.actor);
    if (name == "kind") read_required(4, event.kind);
    if (name == "cause") read_required(5, event.cause);
    if (name == "text") read_required(6, event.text);
    if (name == "facts") read_required(7, facts);
    if (name == "topic") is_valid = read_value(json, event.topic.emplace());
    if (name == "partition") is_valid = has_partition = read_value(json, event.partition);
    if (name == "broker") is_valid = read_value(json, event.broker.emplace());
    if (!is_valid) return false;
  }
  return version == kJournalVersion && required_seen.all() && (!event.topic || has_partition);
}

}  // namespace

std::optional<EventOutline> outline_json_line(std::string_view line) {
  EventOutline event;
  dom::object facts;
  if (!read_event_line(line, event, facts)) return std::nullopt;
  if (std::string_view group; facts["group"].get(group) == simdjson::SUCCESS) event.group = group;
  return event;
}

std::optional<JournalEntry> parse_json_line(std::string_view line) {
  EventOutline outline;
  dom::object stored_facts;
  if (!read_event_line(line, outline, stored_facts)) return std::nullopt;
  std::vector<Fact> facts;
  facts.reserve(stored_facts.size());
  for (const auto [name, json] : stored_facts) {
    if (!read_value(json, facts.emplace_back(Fact{.name = std::string(name)}))) return std::nullopt;
  }
  Event event{.what = EventDetails::from_journal(std::string(outline.kind), std::move(facts)),
              .cause = outline.cause,
              .broker = outline.broker,
              .text = std::string(outline.text)};
  if (outline.topic) event.partition = {std::string(*outline.topic), outline.partition};
  return JournalEntry{outline.id, outline.time, std::string(outline.actor), std::move(event)};
}

}  // namespace brokerlab::lab
