// How the typed fields of a kind of event become the named facts of a journal, and the reverse. A
// kind lists its fields once, in `describe`, which is called with a FactWriter or a FactReader.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab {

struct Fact {
  std::string name;
  std::variant<std::int64_t, std::string, BrokerList> value;
};

// Integers, flags, ids, offsets and epochs are all stored as numbers.
template <class Value>
concept StoredAsNumber = std::is_integral_v<Value> || std::is_enum_v<Value>;

class FactWriter {
 public:
  explicit FactWriter(std::vector<Fact>& facts) : facts_(facts) {}

  void field(std::string_view name, std::int64_t value);
  void field(std::string_view name, const std::string& value);
  void field(std::string_view name, const BrokerList& value);
  void field(std::string_view name, StoredAsNumber auto value) {
    field(name, static_cast<std::int64_t>(value));
  }
  template <class Value>
  void field(std::string_view name, const std::optional<Value>& value) {
    if (value) field(name, *value);
  }
  // An enumerator, stored as the word that `words` has in its place.
  void word(std::string_view name, const auto& value, const auto& words) {
    if (value) field(name, std::string(words.at(raw(*value))));
  }
  // The facts PREFIX1, PREFIX2 and so on.
  void numbered(std::string_view prefix, const std::vector<BrokerList>& lists);
  // A struct of facts that several kinds have.
  template <class Facts>
  void shared(const Facts& facts) {
    Facts::describe(*this, facts);
  }
  template <class Facts>
  void shared(const std::optional<Facts>& facts) {
    if (facts) shared(*facts);
  }

 private:
  std::vector<Fact>& facts_;
};

// A journal of another release may lack a fact, or have it with another type. The field then keeps
// its default value.
class FactReader {
 public:
  explicit FactReader(const std::vector<Fact>& facts) : facts_(facts) {}

  void field(std::string_view name, std::int64_t& value);
  void field(std::string_view name, std::string& value);
  void field(std::string_view name, BrokerList& value);
  template <StoredAsNumber Value>
  void field(std::string_view name, Value& value) {
    auto number = static_cast<std::int64_t>(value);
    field(name, number);
    value = static_cast<Value>(number);
  }
  template <class Value>
  void field(std::string_view name, std::optional<Value>& value) {
    FactReader attempt(facts_);
    attempt.field(name, value.emplace());
    if (!attempt.found_all()) value.reset();
  }
  template <class Enum>
  void word(std::string_view name, std::optional<Enum>& value, const auto& words) {
    std::string stored;
    field(name, stored);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] == stored) value = static_cast<Enum>(i);
    }
  }
  void numbered(std::string_view prefix, std::vector<BrokerList>& lists);
  template <class Facts>
  void shared(Facts& facts) {
    Facts::describe(*this, facts);
  }
  template <class Facts>
  void shared(std::optional<Facts>& facts) {
    FactReader attempt(facts_);
    attempt.shared(facts.emplace());
    if (!attempt.found_all()) facts.reset();
  }

  [[nodiscard]] bool found_all() const {
    return found_all_;
  }  // Of the fields that are not optional.

 private:
  const std::vector<Fact>& facts_;
  bool found_all_ = true;
};

}  // namespace brokerlab
