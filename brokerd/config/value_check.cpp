#include "brokerd/config/value_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "brokerd/base/text.h"
#include "brokerd/config/listeners.h"
#include "brokerd/config/throttled_replicas.h"

namespace brokerlab {
namespace {

using Form = ConfigKey::Form;
using Type = ConfigKey::Type;
using Expectation = std::optional<std::string>;

constexpr std::string_view kDigits = "0123456789";

// Each release, and the last of its steps, which are called -IV0, -IV1 and so on. -1 is none.
constexpr std::pair<std::string_view, int> kReleases[] = {
    {"0.8.0", -1}, {"0.8.1", -1}, {"0.8.2", -1}, {"0.9.0", -1}, {"0.10.0", 1}, {"0.10.1", 2},
    {"0.10.2", 0}, {"0.11.0", 2}, {"1.0", 0},    {"1.1", 0},    {"2.0", 1},    {"2.1", 2},
    {"2.2", 1},    {"2.3", 1},    {"2.4", 1},    {"2.5", 0},    {"2.6", 0},    {"2.7", 2},
    {"2.8", 1},    {"3.0", 1},    {"3.1", 0},    {"3.2", 0},    {"3.3", 3},    {"3.4", 0},
    {"3.5", 2},    {"3.6", 2},    {"3.7", 4},    {"3.8", 0},    {"3.9", 0},    {"4.0", 1}};

// Kafka reads two numbers of a version, or three if the first is 0, and ignores what follows them.
bool is_version(std::string_view text) {
  const std::size_t parts_read = text.starts_with("0.") ? 3 : 2;
  const std::vector<std::string_view> parts = split(text, '.');
  if (parts.size() > parts_read &&
      text.find_first_not_of('.', parts[parts_read].data() - text.data()) != text.npos) {
    text = text.substr(0, parts[parts_read].data() - text.data() - 1);
  }
  for (const auto& [release, last_step] : kReleases) {
    if (text == release) return release != "4.0";  // Which was not out yet.
    for (int step = 0; step <= last_step; ++step) {
      if (text == fmt::format("{}-IV{}", release, step)) return true;
    }
  }
  return false;
}

bool is_class_name(std::string_view text) {
  return std::ranges::all_of(split(text, '.'), [](std::string_view word) {
    return !word.empty() && kDigits.find(word[0]) == kDigits.npos && is_made_of(word, "_$");
  });
}

// What follows the last colon, if it is a number.
std::optional<std::int64_t> last_number(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto number = colon == text.npos ? std::nullopt : integer_in(text.substr(colon + 1));
  return number >= INT32_MIN && number <= INT32_MAX ? number : std::nullopt;
}

bool is_address(std::string_view text) { return last_number(text) >= 0; }

bool is_host_limit(std::string_view text) {
  return last_number(text) && is_made_of(text_in(text.substr(0, text.rfind(':'))), "-%._:");
}

bool is_voter(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '@');
  return halves.size() == 2 && integer_in(halves[0]) && is_address(halves[1]);
}

bool is_listener_and_protocol(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos) return false;
  const std::string protocol = lower_case(text_in(text.substr(colon + 1)));
  return std::ranges::count(split("plaintext,ssl,sasl_plaintext,sasl_ssl", ','), protocol) > 0;
}

// Kafka passes over an empty entry, such as the one after a last comma.
bool is_listener_or_empty(std::string_view text) { return text.empty() || parse_listener(text); }

Expectation unless(bool holds, std::string_view expected) {
  return holds ? std::nullopt : Expectation(expected);
}

Expectation form_missed(Form form, std::string_view text) {
  const auto each = [&](bool (*is_good)(std::string_view)) {
    return std::ranges::all_of(items_in(text), is_good);
  };
  switch (form) {
    case Form::kNotEmpty:
      return unless(!text.empty(), "some text");
    case Form::kVersion:
      return unless(is_version(text), "a version of Kafka, such as 3.9 or 3.0-IV1");
    case Form::kClassName:
      return unless(is_class_name(text), "the name of a Java class");
    case Form::kClassNames:
      return unless(each(is_class_name), "a list of Java classes");
    case Form::kReplicas:
      return unless(text.find('-') == text.npos && parse_throttled_replicas(text),
                    "* or a list of PARTITION:BROKER");
    case Form::kAddresses:
      return unless(each(is_address), "a list of HOST:PORT");
    case Form::kVoters:
      return unless(each(is_voter), "a list of ID@HOST:PORT");
    case Form::kHostLimits:
      return unless(each(is_host_limit), "a list of HOST:NUMBER");
    case Form::kListeners:
      return unless(each(is_listener_or_empty),
                    "a list of NAME://HOST:PORT, such as PLAINTEXT://127.0.0.1:9092");
    case Form::kProtocolMap:
      return unless(each(is_listener_and_protocol), "a list such as PLAINTEXT:PLAINTEXT,B:SSL");
    default:
      return std::nullopt;
  }
}

Expectation choice_missed(const ConfigKey& key, std::string_view text) {
  const bool is_list = key.type == Type::kList;
  const auto spelled = [&](std::string_view word) {
    return key.form == Form::kAnyCase ? lower_case(word) : std::string(word);
  };
  const std::vector<std::string_view> choices = split(key.choices, ',');
  for (const std::string_view item : is_list ? items_in(text) : std::vector{text}) {
    if (std::ranges::count(choices, spelled(item), spelled) > 0) continue;
    const bool only_case = std::ranges::count(choices, lower_case(item), lower_case) > 0;
    return fmt::format("{} of {}{}", is_list ? "one or more" : "one", key.choices,
                       only_case ? " (capitals and small letters differ)" : "");
  }
  return std::nullopt;
}

Expectation integer_missed(const ConfigKey& key, std::string_view text) {
  const std::int64_t type_max = key.type == Type::kShort ? INT16_MAX
                                : key.type == Type::kInt ? INT32_MAX
                                                         : INT64_MAX;
  const std::int64_t min = std::max(key.min, -type_max - 1);
  const std::int64_t max = std::min(key.max, type_max);
  const bool or_minus_one = key.form == Form::kOrMinusOne;
  const auto number = integer_in(text);
  if (number && ((*number >= min && *number <= max) || (or_minus_one && *number == -1))) return {};
  return fmt::format("a whole number from {} to {}{}", min, max, or_minus_one ? ", or -1" : "");
}

Expectation decimal_missed(const ConfigKey& key, std::string_view text) {
  const auto number = decimal_in(text);
  if (key.form != Form::kUpToOne && key.form != Form::kUpToHalf)
    return unless(!!number, "a number");
  const double max = key.form == Form::kUpToOne ? 1 : 0.5;
  // NaN is neither too small nor too large, and so Kafka lets it pass.
  const bool is_outside = !number || *number < 0 || *number > max;
  return unless(!is_outside, fmt::format("a number from 0 to {}", max));
}

}  // namespace

std::string_view text_in(std::string_view value) {
  const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  while (!value.empty() && is_blank(value.front())) value.remove_prefix(1);
  while (!value.empty() && is_blank(value.back())) value.remove_suffix(1);
  return value;
}

bool is_made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(lower_case(text), [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || kDigits.find(letter) != kDigits.npos ||
           marks.find(letter) != marks.npos;
  });
}

bool flag_in(std::string_view value) { return lower_case(text_in(value)) == "true"; }

std::optional<std::int64_t> integer_in(std::string_view value) {
  const std::string_view text = text_in(value);
  return parse_integer(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
}

// strtod reads all that Java does, but for a last letter that names the type. It also reads more.
std::optional<double> decimal_in(std::string_view value) {
  std::string text(text_in(value));
  const std::string digits = text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
  if (digits != "NaN" && digits != "Infinity") {
    const std::string lowered = lower_case(digits);
    if (lowered.find_first_of(".0123456789") != 0) return std::nullopt;
    if (lowered.starts_with("0x") && lowered.find('p') == lowered.npos) return std::nullopt;
    if (lowered.ends_with('f') || lowered.ends_with('d')) text.pop_back();
  }
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return end == text.c_str() + text.size() ? std::optional(number) : std::nullopt;
}

std::vector<std::string_view> items_in(std::string_view value) {
  if (text_in(value).empty()) return {};
  std::vector<std::string_view> items = split(text_in(value), ',');
  for (std::string_view& item : items) item = trim(item);
  return items;
}

std::optional<std::string> expectation_missed(const ConfigKey& key, std::string_view value) {
  const std::string_view text = text_in(value);
  switch (key.type) {
    case Type::kBoolean:
      return unless(flag_in(text) || lower_case(text) == "false", "true or false");
    case Type::kShort:
    case Type::kInt:
    case Type::kLong:
      return integer_missed(key, text);
    case Type::kDouble:
      return decimal_missed(key, text);
    default:
      return key.choices.empty() ? form_missed(key.form, text) : choice_missed(key, text);
  }
}

}  // namespace brokerlab
