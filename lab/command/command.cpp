#include "lab/command/command.h"

#include <cassert>

#include "brokerd/base/text.h"

namespace brokerlab::lab {

void Arguments::set(const std::string& name, std::vector<std::string> values, bool given) {
  entries_[name] = {std::move(values), given};
}

bool Arguments::has(const std::string& name) const {
  const auto entry = entries_.find(name);
  return entry != entries_.end() && entry->second.given;
}

const std::vector<std::string>& Arguments::all(const std::string& name) const {
  static const std::vector<std::string> none;
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? none : entry->second.values;
}

const std::string& Arguments::text(const std::string& name) const {
  assert(!all(name).empty());
  return all(name).front();
}

std::int64_t Arguments::integer(const std::string& name) const {
  return parse_integer(text(name)).value();
}

bool Command::only_looks(const Arguments& arguments) const {
  return acts_with != nullptr ? !acts_with(arguments) : use == Use::kLooks;
}

void Command::require_features(const Limits& limits, const Arguments& arguments) const {
  for (const Feature feature : needs) limits.require(feature, words);
  for (const Parameter& parameter : parameters) {
    if (!arguments.has(parameter.name)) continue;
    if (parameter.needs) limits.require(*parameter.needs, parameter.name);
    if (parameter.type.placeholder != "KEY=VALUE") continue;
    for (const std::string& setting : arguments.all(parameter.name)) {
      if (!lower_case(setting).starts_with("lab.")) continue;
      limits.require(Feature::kLabSettings, split(setting, '=').front());
    }
  }
}

}  // namespace brokerlab::lab
