#include "lab/script/variants.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/table.h"
#include "lab/explain/audit/audit.h"
#include "lab/explain/audit/gaps.h"

namespace brokerlab::lab {
namespace {

void require_let(const Script& script, const std::string& name) {
  const std::set<std::string> known = let_names_of(script);
  if (known.contains(name)) return;
  const std::vector<std::string> names(known.begin(), known.end());
  throw BadUsage(fmt::format(
      "--with: {} has no `let {} = ...`.{} {}", script.name, name, did_you_mean(name, names),
      names.empty() ? "Add one, and write $" + name + " where the value belongs."
                    : "Its `let` lines have these names: " + join(names, ", ") + "."));
}

bool compares_modes(const Script& script, const std::string& name) {
  return name == kModeVariable && !let_names_of(script).contains(name);
}

std::string checked_mode_name(std::string_view typed) {
  std::string name = lower_case(typed);
  if (parse_mode(name)) return name;
  throw BadUsage(fmt::format("--with: {} is not a mode.{} Write: --with mode=zookeeper,kraft",
                             in_quotes(typed), did_you_mean(name, mode_names())));
}

}  // namespace

std::vector<Variables> variants_of(const Script& script, const std::vector<std::string>& options) {
  std::vector<Variables> variants(1);
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    const std::string name = lower_case(trim(std::string_view(option).substr(0, equals)));
    const std::string list = equals == std::string::npos ? "" : option.substr(equals + 1);
    const std::vector<std::string_view> values = split(list, ',');
    const auto is_blank = [](std::string_view value) { return trim(value).empty(); };
    if (!is_variable_name(name) || list.empty() || std::ranges::any_of(values, is_blank)) {
      throw BadUsage(
          fmt::format("--with: {} should be NAME=A,B, as in: acks=1,all", in_quotes(option)));
    }
    if (variants[0].contains(name))
      throw BadUsage(fmt::format("--with gives {0} twice. Write: --with {0}=A,B", name));
    if (variants.size() * values.size() > kVariantsMax) {
      throw BadUsage(
          fmt::format("--with would take more than {} runs. Give fewer values.", kVariantsMax));
    }
    const bool is_mode = compares_modes(script, name);
    if (!is_mode) require_let(script, name);
    for (const Variables& before : std::exchange(variants, {})) {
      for (const std::string_view value : values) {
        variants.emplace_back(before)[name] =
            is_mode ? checked_mode_name(trim(value)) : std::string(trim(value));
      }
    }
  }
  return variants;
}

std::optional<ClusterMode> mode_of_variant(const Script& script, const Variables& variant) {
  if (!variant.contains(kModeVariable) || !compares_modes(script, kModeVariable))
    return std::nullopt;
  return parse_mode(variant.at(kModeVariable));
}

std::string variant_name(const Variables& variant) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : variant) parts.push_back(name + "=" + printable(value));
  return join(parts, " ");
}

std::optional<Damage> assess_damage(Context& context) {
  if (!context.has_lab()) return std::nullopt;
  Damage damage;
  const auto add = [](std::optional<std::int64_t>& total, std::optional<std::int64_t> count) {
    total = total && count ? std::optional(*total + *count) : std::nullopt;
  };
  for (const auto& [name, topic] : context.snapshot().topics) {
    if (name.starts_with("__")) continue;
    const Audit audit = take_audit(context, name);
    const AuditCounts& counts = audit.findings.counts;
    if (counts.sent == 0 && audit.shared.empty() && !audit.misses_clients) continue;
    const std::int64_t outside_acked = audit.outside.total(&OutsideProducer::acked);
    damage.sent += counts.sent + outside_acked;
    damage.acked += counts.acked + outside_acked;
    damage.failed += counts.failed;
    add(damage.lost, audit.lost());
    add(damage.duplicated, audit.duplicated());
    damage.unavailable += counts.unavailable + audit.outside.total(&OutsideProducer::unavailable);
    std::map<std::int32_t, Duration> down;
    for (const Gap& gap :
         find_gaps(audit.ledger, audit.time, shortest_gap(context.units().session))) {
      damage.downtime = std::max(damage.downtime, down[gap.partition] += gap.end - gap.start);
    }
  }
  return damage;
}

}  // namespace brokerlab::lab
