#include "lab/script/plain_telling.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/script/fact_sentence.h"

namespace brokerlab::lab {
namespace {

// A person does not notice a shorter wait.
constexpr Milliseconds kNoticedWaitMin{100};

// The reverse of `answer_json`.
Answer answer_from_json(const nlohmann::json& value) {
  if (value.is_number()) return Answer::of(value.get<std::int64_t>());
  if (value.is_string()) return Answer::of(value.get<std::string>());
  if (value.empty()) return {};
  Answer answer{.kind = Answer::Kind::kList};
  for (const nlohmann::json& id : value) answer.brokers.push_back(BrokerId{id.get<std::int32_t>()});
  return answer;
}

}  // namespace

bool only_tests(const Step& step) {
  return step.kind == Step::Kind::kCommand && (step.runs("expect") || step.runs("settle"));
}

bool may_wait(const Step& test) {
  return test.runs("settle") || test.invocation.arguments.has("WHEN");
}

std::string command_in_seconds(const Step& step, const std::function<TimeUnits()>& units) {
  const std::vector<std::string_view> parts = split(step.text, ' ');
  std::vector<std::string> words(parts.begin(), parts.end());
  for (const Parameter& parameter : step.invocation.command->parameters) {
    if (parameter.type.placeholder != "DURATION" || !step.invocation.arguments.has(parameter.name))
      continue;
    const std::string& written = step.invocation.arguments.text(parameter.name);
    if (!written.ends_with("session") && !written.ends_with("lag")) continue;
    // A record's value may be spelled like the duration, and comes before it.
    const auto word = std::find(words.rbegin(), words.rend(), written);
    if (word != words.rend())
      *word = fmt::format("{:g}s", in_seconds(parse_duration(written, units())));
  }
  return join(words, " ");
}

std::string outcome_sentence(const Step& test, const Json& result, ClusterMode mode,
                             bool only_if_it_waited) {
  const nlohmann::json seen = nlohmann::json::parse(result.text());
  const Milliseconds waited(seen.at("waited_ms").get<std::int64_t>());
  const std::string after = "After " + format_duration(waited);
  const bool has_waited = waited >= kNoticedWaitMin;
  if (test.runs("settle")) return has_waited ? after + ", the cluster has finished reacting." : "";

  const Arguments& arguments = test.invocation.arguments;
  const Answer answer = answer_from_json(seen.at("value"));
  if (!has_waited)
    return only_if_it_waited ? "" : fact_sentence(arguments.text("FACT"), answer, mode);
  return fmt::format("{}, {}{}.", after,
                     arguments.text("WHEN") == "for" ? "it is still true that " : "",
                     fact_clause(arguments.text("FACT"), answer, mode));
}

}  // namespace brokerlab::lab
