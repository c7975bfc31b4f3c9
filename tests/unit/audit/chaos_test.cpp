// The plan of `chaos`, and its verdict on an audit.
#include <set>

#include "lab/script/step.h"
#include "lab/search/chaos/findings.h"
#include "lab/search/chaos/plan.h"
#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

std::vector<PlannedFault> planned_faults(std::uint64_t seed, ChaosScope scope) {
  scope.brokers = {BrokerId{1}, BrokerId{2}, BrokerId{3}};
  scope.partitions = {{"t", 0}};
  ChaosPlan plan(seed, scope);
  std::vector<PlannedFault> faults;
  while (faults.size() < 1000) {
    const Round round = plan.next_round();
    faults.insert(faults.end(), round.faults.begin(), round.faults.end());
  }
  return faults;
}

std::set<std::string> planned_lines(std::uint64_t seed, const ChaosScope& scope) {
  std::set<std::string> lines;
  for (const PlannedFault& planned : planned_faults(seed, scope)) {
    lines.insert(planned.lines.begin(), planned.lines.end());
  }
  return lines;
}

TEST_CASE("A seed decides the faults, which are of every kind and all lines of a script",
          "[chaos]") {
  const std::set<std::string> lines = planned_lines(1, {.unsafe = true});
  CHECK(lines == planned_lines(1, {.unsafe = true}));
  CHECK(lines != planned_lines(2, {.unsafe = true}));
  std::set<std::string> commands;
  for (const std::string& line : lines) {
    CAPTURE(line);
    CHECK_NOTHROW(parse_step(line, {}));
    commands.insert(first_word(line));
  }
  for (const std::string& name : chaos_fault_names()) CHECK(commands.count(name) == 1);
}

TEST_CASE("A safe plan takes a disk only from a broker whose death has been dealt with",
          "[chaos]") {
  int disks = 0;
  for (const auto& [kind, lines] : planned_faults(1, {})) {
    CHECK(std::ranges::count(lines, "elect unclean") == 0);
    if (kind != "wipe" && kind != "powercut") continue;
    ++disks;
    CHECK(lines.at(1) == "settle");
  }
  CHECK(disks > 20);
}

TEST_CASE("Nothing in a plan ends a broker that is spared", "[chaos]") {
  const std::set<std::string> lines = planned_lines(1, {.spared = {BrokerId{2}}, .unsafe = true});
  CHECK(lines.count("pause 2") == 1);
  for (const std::string& line : lines) {
    CHECK_THAT(line,
               !Catch::Matchers::Matches("(kill|stop|restart|powercut) (.*2.*|all)|disk 2 [fb].*|"
                                         "trap 2 .* kill.*"));
  }
  CHECK_THROWS_AS(
      planned_lines(1, {.spared = {BrokerId{1}, BrokerId{2}}, .kinds = {std::string("swap")}}),
      BadUsage);
}

TEST_CASE("Harm to a write is excused only by a cause that can account for it", "[chaos]") {
  const Instant before{Milliseconds(1)}, sent{Milliseconds(2)}, later{Milliseconds(3)};
  const auto disk = [](Instant time, int partition, std::optional<Offset> led_from) {
    return LossRisk{LossRisk::Kind::kLostDisk, time, {"t", partition}, BrokerId{2}, led_from};
  };
  const LossRisk unclean{LossRisk::Kind::kUncleanElection, later, {"t", 0}, BrokerId{3}, Offset{9}};
  struct Row {
    const char* story;
    std::vector<RecordId> AuditFindings::*harm;
    std::int16_t acks;
    std::vector<LossRisk> risks;
    std::string cause;  // How it begins.
  };
  const auto lost = &AuditFindings::lost;
  for (const Row& row : std::vector<Row>{
           {"lost for no reason", lost, -1, {}, ""},
           {"duplicated for no reason", &AuditFindings::duplicated, -1, {}, ""},
           {"reordered for no reason", &AuditFindings::reordered, -1, {}, ""},
           {"acks=1", lost, 1, {}, "acks=1"},
           {"no idempotence", &AuditFindings::duplicated, 1, {}, "the producer"},
           {"an unclean leader", lost, -1, {unclean}, "an unclean"},
           {"a leader without its disk",
            lost,
            -1,
            {unclean, disk(later, 0, Offset{5})},
            "broker 2"},
           {"it had copied the record again", lost, -1, {disk(later, 0, Offset{6})}, ""},
           {"it never led", lost, -1, {disk(later, 0, std::nullopt)}, ""},
           {"before the write", lost, -1, {disk(before, 0, Offset{0})}, ""},
           {"another partition", lost, -1, {disk(later, 1, Offset{0})}, ""}}) {
    CAPTURE(row.story);
    Audit audit{.topic = "t"};
    audit.ledger[1] = {.header = {.acks = row.acks, .idempotent = row.acks < 0, .first_number = 1},
                       .writes = {{.sent_at = sent, .offset = Offset{5}, .fate = Fate::kAcked}}};
    audit.findings.*row.harm = {{1, 0}};
    const ChaosRecord record{.findings = judge_audit(audit, {}, row.risks)};
    REQUIRE(record.findings.size() == 1);
    CHECK(record.findings[0].cause.starts_with(row.cause));
    CHECK(record.passed() == !row.cause.empty());
  }
}

TEST_CASE("A copy that came in a new producer epoch is the producer's doing", "[chaos]") {
  Audit audit{.topic = "t"};
  audit.ledger[1] = {.header = {.acks = -1, .idempotent = true, .first_number = 1},
                     .writes = {{.fate = Fate::kAcked}, {.fate = Fate::kAcked}}};
  audit.findings.duplicated = audit.findings.renumbered = {{1, 1}};
  const ChaosRecord record{.findings = judge_audit(audit, {}, {})};
  REQUIRE(record.findings.size() == 1);
  CHECK(record.findings[0].cause == "the producer sent it again in a new producer epoch");
  CHECK(record.passed());

  audit.findings.duplicated = {{1, 0}, {1, 1}};
  CHECK_FALSE(ChaosRecord{.findings = judge_audit(audit, {}, {})}.passed());
}

TEST_CASE("An unclean election is no excuse for replicas that differ", "[chaos]") {
  LossRisk risk{LossRisk::Kind::kUncleanElection, {}, {"t", 0}, BrokerId{3}, Offset{0}};
  CHECK(judge_difference({"t", 0}, {risk}).cause.empty());
  risk.kind = LossRisk::Kind::kLostDisk;
  CHECK_FALSE(judge_difference({"t", 0}, {risk}).cause.empty());
}

}  // namespace
}  // namespace brokerlab::lab
