#include "brokerd/base/event.h"

#include <nlohmann/json.hpp>

#include "brokerd/base/text.h"

namespace brokerlab {
namespace {

using EventJson = nlohmann::ordered_json;
constexpr std::string_view kBrokerActorPrefix = "broker-";

EventJson id_to_json(EventId id) {
  if (id == EventId::kNone) return nullptr;
  return "e" + std::to_string(raw(id));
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

}  // namespace brokerlab
