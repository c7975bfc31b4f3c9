#include "lab/explain/facts/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

// Kafka's tools print a missing leader as -1.
bool means_none(const std::string& value) { return lower_case(value) == "none" || value == "-1"; }

std::int64_t number_in(std::string_view value) {
  if (const auto number = parse_integer(trim(value))) return *number;
  throw BadUsage(
      fmt::format("{} cannot be compared with this fact: give a whole number, a list "
                  "such as 1,2,3, or none.",
                  in_quotes(value)));
}

std::vector<std::int64_t> numbers_in(const std::string& value) {
  std::vector<std::int64_t> numbers;
  if (means_none(value)) return numbers;
  for (const std::string_view part : split(value, ',')) numbers.push_back(number_in(part));
  return numbers;
}

// A number is a list of one, and none is a list of nothing.
std::vector<std::int64_t> numbers_of(const Answer& answer) {
  if (answer.kind == Answer::Kind::kNumber) return {answer.number};
  std::vector<std::int64_t> numbers;
  numbers.reserve(answer.brokers.size());
  for (const BrokerId broker : answer.brokers) numbers.push_back(raw(broker));
  return numbers;
}

bool is_text(const Answer& answer) {
  return answer.kind == Answer::Kind::kText || !answer.text.empty();
}

bool is_equal(const Answer& answer, const std::string& value) {
  if (is_text(answer)) return lower_case(answer.text) == lower_case(value);
  if (answer.kind == Answer::Kind::kNumber && parse_integer(value) == answer.number) return true;
  if (answer.kind == Answer::Kind::kSet) {
    return std::ranges::is_permutation(numbers_of(answer), numbers_in(value));
  }
  return numbers_of(answer) == numbers_in(value);
}

// `has` wants every item of `value` to be there, and `lacks` wants none of them.
bool has_or_lacks(const Answer& answer, bool wanted, const std::string& value) {
  if (is_text(answer)) {
    return std::ranges::all_of(split(value, ','), [&](std::string_view item) {
      return (std::ranges::count(split(answer.text, ','), item) > 0) == wanted;
    });
  }
  const std::vector<std::int64_t> items = numbers_in(value);
  return !items.empty() && std::ranges::all_of(items, [&](std::int64_t item) {
    return (std::ranges::count(numbers_of(answer), item) > 0) == wanted;
  });
}

bool is_ordered(const Answer& answer, Operator op, const std::string& value) {
  const std::int64_t limit = number_in(value);
  if (answer.kind == Answer::Kind::kNone) return false;
  const auto number =
      answer.kind == Answer::Kind::kNumber ? answer.number : parse_integer(answer.text);
  if (!number) {
    throw BadUsage("This fact is not a number, so compare it with ==, !=, has or lacks.");
  }
  if (op == Operator::kBelow) return *number < limit;
  if (op == Operator::kAtMost) return *number <= limit;
  return op == Operator::kAbove ? *number > limit : *number >= limit;
}

}  // namespace

Type operator_type() {
  return {"OP", [](const std::string& text) { (void)parse_operator(text); }, true};
}

Operator parse_operator(const std::string& text) {
  static const std::map<std::string, Operator> operators = {
      {"==", Operator::kEqual},    {"is", Operator::kEqual},    {"!=", Operator::kUnequal},
      {"not", Operator::kUnequal}, {"<", Operator::kBelow},     {"below", Operator::kBelow},
      {">", Operator::kAbove},     {"above", Operator::kAbove}, {"<=", Operator::kAtMost},
      {">=", Operator::kAtLeast},  {"has", Operator::kHas},     {"lacks", Operator::kLacks},
  };
  if (const auto found = operators.find(text); found != operators.end()) return found->second;
  throw BadUsage(fmt::format(
      "{} is not a comparison. Use == != < <= > >= has lacks, or is, not, below, above.",
      in_quotes(text)));
}

bool holds(const Answer& answer, Operator op, const std::string& value) {
  if (answer.kind == Answer::Kind::kUnknown) return false;
  switch (op) {
    case Operator::kEqual:
    case Operator::kUnequal:
      return is_equal(answer, value) == (op == Operator::kEqual);
    case Operator::kHas:
    case Operator::kLacks:
      return has_or_lacks(answer, op == Operator::kHas, value);
    default:
      return is_ordered(answer, op, value);
  }
}

}  // namespace brokerlab::lab
