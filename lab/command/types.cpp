#include "lab/command/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// Far above any use, and far below where the arithmetic would overflow.
constexpr Duration kDurationMax = std::chrono::hours(24 * 365);
constexpr double kSizeMax = 1e15;

// Parses a number that is followed by one of `units`, and returns the number times that unit's
// value.
std::optional<double> parse_quantity(std::string_view text,
                                     const std::map<std::string, double>& units) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = parse_decimal(text.substr(0, digits));
  const auto unit = units.find(lower_case(trim(text.substr(digits))));
  if (!number || unit == units.end()) return std::nullopt;
  return *number * unit->second;
}

std::pair<std::string, std::string> parse_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw BadUsage(
        fmt::format("{} is not a setting. Write KEY=VALUE with no blanks, as in "
                    "min.insync.replicas=2.",
                    in_quotes(text)));
  }
  return {lower_case(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

// A type whose check is to run a parser and drop the result.
template <class Parser>
Type type_of(std::string placeholder, Parser parse) {
  return {std::move(placeholder), [parse](const std::string& text) { (void)parse(text); }};
}

}  // namespace

Type flag_type() { return {}; }

Type text_type(std::string placeholder) { return {std::move(placeholder)}; }

Type integer_type(std::int64_t min, std::int64_t max) {
  return {"N", [min, max](const std::string& text) {
            const auto number = parse_integer(text);
            if (number && *number >= min && *number <= max) return;
            throw BadUsage(
                fmt::format("{} is not a whole number from {} to {}.", in_quotes(text), min, max));
          }};
}

Type choice_type(std::vector<std::string> choices) {
  const auto check = [choices](const std::string& text) {
    if (std::ranges::count(choices, text) > 0) return;
    throw BadUsage(fmt::format("{} is not {}.{}", in_quotes(text), listed(choices, "or"),
                               did_you_mean(text, choices)));
  };
  return {.placeholder = join(choices, "|"), .check = check, .fold_case = true};
}

Type duration_type() {
  return type_of("DURATION", [](std::string_view text) {
    return parse_duration(text, {std::chrono::seconds(1), std::chrono::seconds(1)});
  });
}

Type size_type() { return type_of("SIZE", parse_size); }
Type rate_type() { return type_of("RATE", parse_rate); }
Type setting_type() { return type_of("KEY=VALUE", parse_setting); }
Type partition_type() { return type_of("TOPIC-P", parse_partition); }

Duration parse_duration(std::string_view text, const TimeUnits& units) {
  const double session = in_seconds(units.session);
  const double lag = in_seconds(units.lag);
  const auto seconds = parse_quantity(text, {{"ms", 1e-3},
                                             {"s", 1},
                                             {"m", 60},
                                             {"h", 3600},
                                             {"session", session},
                                             {"sessions", session},
                                             {"lag", lag},
                                             {"lags", lag}});
  if (!seconds) {
    throw BadUsage(fmt::format(
        "{} is not a duration. Write a number and a unit, as in 250ms, 6s, 2m, 2session or 1.5lag.",
        in_quotes(text)));
  }
  if (*seconds > in_seconds(kDurationMax)) {
    throw BadUsage(fmt::format("{} is too long: the limit is a year.", in_quotes(text)));
  }
  return Duration(std::llround(*seconds * 1e9));
}

std::int64_t parse_size(std::string_view text) {
  const auto bytes = parse_quantity(text, {{"", 1},
                                           {"b", 1},
                                           {"kb", 1e3},
                                           {"mb", 1e6},
                                           {"gb", 1e9},
                                           {"kib", 1 << 10},
                                           {"mib", 1 << 20},
                                           {"gib", 1 << 30}});
  if (!bytes || *bytes > kSizeMax) {
    throw BadUsage(fmt::format("{} is not a size, such as 500B, 64KB or 1MB.", in_quotes(text)));
  }
  return std::llround(*bytes);
}

std::int64_t parse_rate(std::string_view text) {
  const bool per_second = lower_case(text).ends_with("/s");
  const std::int64_t rate = per_second ? parse_size(text.substr(0, text.size() - 2)) : 0;
  if (rate == 0) {
    throw BadUsage(fmt::format("{} is not a rate above zero, such as 1MB/s.", in_quotes(text)));
  }
  return rate;
}

Properties parse_settings(const std::vector<std::string>& settings) {
  Properties parsed;
  for (const std::string& setting : settings) {
    auto [key, value] = parse_setting(setting);
    parsed[key] = std::move(value);
  }
  return parsed;
}

TopicPartition parse_partition(std::string_view text) {
  const std::size_t dash = text.rfind('-');
  const bool has_topic = dash != std::string_view::npos && dash > 0;
  const auto index = has_topic ? parse_integer(text.substr(dash + 1)) : std::nullopt;
  if (!index || *index > std::numeric_limits<std::int32_t>::max()) {
    throw BadUsage(fmt::format(
        "{} is not a partition. Write the topic, a dash and its number, as in orders-0.",
        in_quotes(text)));
  }
  return {std::string(text.substr(0, dash)), static_cast<std::int32_t>(*index)};
}

std::string format_duration(Duration span) {
  if (span < std::chrono::seconds(1)) return fmt::format("{} ms", span / Milliseconds(1));
  return fmt::format("{:.1f} s", in_seconds(span));
}

std::string format_size(std::int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"KB", "MB"}) {
    if (size < 999.5) return fmt::format("{:.3g} {}", size, unit);
    size /= 1000;
  }
  return fmt::format("{:.1f} GB", size);
}

std::string name_brokers(const BrokerList& brokers) {
  if (brokers.empty()) return "no broker";
  std::vector<std::string> ids;
  for (const BrokerId broker : brokers) ids.push_back(std::to_string(raw(broker)));
  return (brokers.size() == 1 ? "broker " : "brokers ") + listed(ids, "and");
}

std::string name_nodes(const BrokerList& brokers, const BrokerList& controllers) {
  if (controllers.empty()) return name_brokers(brokers);
  std::string others =
      "controller" + name_brokers(controllers).substr(std::string_view("broker").size());
  if (brokers.empty()) return others;
  return name_brokers(brokers) + (brokers.size() == 1 ? " and " : ", and ") + others;
}

std::string capitalized(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

}  // namespace brokerlab::lab
