#include "brokerd/base/event.h"

#include <cmath>

#include "brokerd/base/json_text.h"

#include "brokerd/base/text.h"

namespace brokerlab {
namespace {

using EventJson = nlohmann::ordered_json;
constexpr double kJournalTimeMaxMs = 1e12;  // 31 years.
constexpr std::string_view kBrokerActorPrefix = "broker-";

EventJson id_to_json(EventId id) {
  if (id == EventId::kNone) return nullptr;
  return "e" + std::to_string(raw(id));
}

EventId id_from_json(const EventJson& json) {
  if (json.is_null()) return EventId::kNone;
  const auto text = json.get<std::string>();
  if (!text.starts_with('e')) return EventId::kNone;
  return static_cast<EventId>(std::max<std::int64_t>(parse_integer(text.substr(1)).value_or(0), 0));
}

std::vector<Fact> facts_from_json(const EventJson& json) {
  std::vector<Fact> facts;
  for (const auto& [name, value] : json.items()) {
    Fact& fact = facts.emplace_back(Fact{.name = name});
    if (value.is_array()) {
      fact.value = value.get<BrokerList>();
    } else if (value.is_string()) {
      fact.value = value.get<std::string>();
    } else {
      fact.value = value.get<std::int64_t>();
    }
  }
  return facts;
}

Event event_from_json(const EventJson& json) {
  Event event{.what = EventDetails::from_journal(json.at("kind").get<std::string>(),
                                                 facts_from_json(json.at("facts"))),
              .cause = id_from_json(json.at("cause")),
              .text = json.at("text").get<std::string>()};
  if (json.contains("topic")) {
    event.partition = {json.at("topic").get<std::string>(), json.at("partition").get<int>()};
  }
  if (json.contains("broker")) event.broker = json.at("broker").get<BrokerId>();
  return event;
}

}  // namespace

EventDetails EventDetails::from_journal(std::string kind, std::vector<Fact> facts) {
  EventDetails what;
  what.kind_ = std::move(kind);
  what.facts_ = std::move(facts);
  return what;
}

std::string actor_name(BrokerId broker) {
  return std::string(kBrokerActorPrefix) + std::to_string(raw(broker));
}

std::optional<BrokerId> broker_of_actor(std::string_view actor) {
  if (!actor.starts_with(kBrokerActorPrefix)) return std::nullopt;
  const auto number = parse_integer(actor.substr(kBrokerActorPrefix.size()));
  if (!number) return std::nullopt;
  return static_cast<BrokerId>(*number);
}

std::string to_json_line(const JournalEntry& entry) {
  const Event& event = entry.event;
  const auto time = std::chrono::floor<std::chrono::microseconds>(entry.time.time_since_epoch());
  EventJson json;
  json["version"] = kJournalVersion;
  json["id"] = id_to_json(entry.id);
  json["time_ms"] = static_cast<double>(time.count()) / 1000;
  json["actor"] = entry.actor;
  json["kind"] = event.what.kind_name();
  json["cause"] = id_to_json(event.cause);
  json["text"] = event.text;
  if (event.partition) {
    json["topic"] = event.partition->topic;
    json["partition"] = event.partition->index;
  }
  if (event.broker) json["broker"] = *event.broker;
  EventJson& facts = json["facts"] = EventJson::object();
  for (const Fact& fact : event.what.facts()) {
    std::visit([&](const auto& value) { facts[fact.name] = value; }, fact.value);
  }
  return json.dump(-1, ' ', false, EventJson::error_handler_t::replace);
}

std::optional<JournalEntry> parse_json_line(std::string_view line) {
  try {
    const EventJson json = parse_stored_json<EventJson>(line, "time_ms");
    if (json.at("version") != kJournalVersion) return std::nullopt;
    const auto time_ms = json.at("time_ms").get<double>();
    if (time_ms < 0 || time_ms > kJournalTimeMaxMs) return std::nullopt;
    const std::chrono::microseconds time{std::llround(time_ms * 1000)};
    return JournalEntry{.id = id_from_json(json.at("id")),
                        .time = Instant{time},
                        .actor = json.at("actor").get<std::string>(),
                        .event = event_from_json(json)};
  } catch (const EventJson::exception&) {
    return std::nullopt;  // A writer that was killed may leave half a line.
  }
}

}  // namespace brokerlab
