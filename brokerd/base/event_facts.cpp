#include "brokerd/base/event_facts.h"

namespace brokerlab {
namespace {

template <class Value>
bool read_fact(const std::vector<Fact>& facts, std::string_view name, Value& value) {
  for (const Fact& fact : facts) {
    const Value* const stored = std::get_if<Value>(&fact.value);
    if (stored == nullptr || fact.name != name) continue;
    value = *stored;
    return true;
  }
  return false;
}

std::string numbered_name(std::string_view prefix, std::size_t index) {
  return std::string(prefix) + std::to_string(index + 1);
}

}  // namespace

void FactWriter::field(std::string_view name, std::int64_t value) {
  facts_.push_back({std::string(name), value});
}

void FactWriter::field(std::string_view name, const std::string& value) {
  facts_.push_back({std::string(name), value});
}

void FactWriter::field(std::string_view name, const BrokerList& value) {
  facts_.push_back({std::string(name), value});
}

void FactWriter::numbered(std::string_view prefix, const std::vector<BrokerList>& lists) {
  for (std::size_t i = 0; i < lists.size(); ++i) field(numbered_name(prefix, i), lists[i]);
}

void FactReader::field(std::string_view name, std::int64_t& value) {
  found_all_ &= read_fact(facts_, name, value);
}

void FactReader::field(std::string_view name, std::string& value) {
  found_all_ &= read_fact(facts_, name, value);
}

void FactReader::field(std::string_view name, BrokerList& value) {
  found_all_ &= read_fact(facts_, name, value);
}

void FactReader::numbered(std::string_view prefix, std::vector<BrokerList>& lists) {
  BrokerList list;
  while (read_fact(facts_, numbered_name(prefix, lists.size()), list)) lists.push_back(list);
}

}  // namespace brokerlab
