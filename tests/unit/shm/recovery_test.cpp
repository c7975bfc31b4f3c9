// Reboots, crashes of the host, and damaged files.
#include <random>

#include "shm/board.h"
#include "shm/controls.h"
#include "shm/log.h"
#include "tests/unit/shm/support.h"

namespace brokerlab::shm::test {
namespace {

const Options kFirstBoot{.boot_id = "first", .log_bytes = 1024};
const Options kSecondBoot{.boot_id = "second", .log_bytes = 1024};

bool host_crashed(const Registry& registry) {
  return registry.tree().find(kHostCrashedPath) != nullptr;
}

// The files of one boot, to be put back as a crash or a bad disk might leave them.
using Disk = std::map<std::string, std::string>;

Disk copy_disk(const std::string& home) {
  Disk disk;
  for (const std::string& name : names_in(home, "")) disk[name] = read_file(path_in(home, name));
  return disk;
}

void restore_disk(const Scratch& scratch, const Disk& disk) {
  fs::remove_all(scratch.folder());
  const std::string home = scratch.home(kFirstBoot);
  std::filesystem::create_directories(home);
  for (const auto& [name, bytes] : disk) write_file(path_in(home, name), bytes);
}

// /count holds its own version, so any prefix of the history can be recognised.
void count_up(Registry& registry, int times) {
  if (registry.tree().find("/count") == nullptr) must(registry, {create("/count", "0")});
  for (; times > 0; --times) {
    const int next = registry.tree().find("/count")->stat.version + 1;
    must(registry, {set("/count", std::to_string(next))});
  }
}

int count_in(const Registry& registry) {
  const Node* count = registry.tree().find("/count");
  if (count == nullptr) return -1;
  REQUIRE(count->data == std::to_string(count->stat.version));
  return count->stat.version;
}

}  // namespace

TEST_CASE("A reboot keeps persistent nodes and nothing that lived", "[shm][recovery]") {
  const Scratch scratch;
  Controls controls(scratch.folder(), kFirstBoot);
  Registry registry(scratch.folder(), kFirstBoot);
  CHECK_FALSE(host_crashed(registry));
  const SessionId session = registry.open_session("broker-1", 1h);
  must(registry, {ephemeral("/e")}, session);
  count_up(registry, 50);
  REQUIRE(BoardWriter(scratch.folder(), 1, kFirstBoot).post("belief"));
  REQUIRE(controls.change_faults([](FaultTable& table) { table.outage = true; }));
  controls.set_frozen(true);

  Registry rebooted(scratch.folder(), kSecondBoot);
  CHECK(*rebooted.tree().find("/count") == *registry.tree().find("/count"));
  CHECK(rebooted.tree().children("/") == std::vector<std::string>{"count", "host_crashed"});
  CHECK(rebooted.sessions().empty());
  CHECK(rebooted.open_session("broker-1", 1s) > session);
  CHECK(board_slots(scratch.folder(), kSecondBoot).empty());
  CHECK_FALSE(Controls(scratch.folder(), kSecondBoot).frozen());
  CHECK_FALSE(Controls(scratch.folder(), kSecondBoot).faults().outage);
  CHECK(names_in(scratch.folder(), "") == std::vector<std::string>{"boot-second"});
}

TEST_CASE("The host has crashed unless a shutdown came last", "[shm][recovery]") {
  const Scratch scratch;
  Registry registry(scratch.folder(), kFirstBoot);
  count_up(registry, 3);
  registry.sync_for_shutdown();
  SECTION("reading changes nothing, over any number of reboots") {
    CHECK(Registry(scratch.folder(), kFirstBoot).expire_overdue().empty());
    CHECK_FALSE(host_crashed(Registry(scratch.folder(), kSecondBoot)));
    CHECK_FALSE(host_crashed(Registry(scratch.folder(), {.boot_id = "third"})));
  }
  SECTION("a later write is a crash, which stays on record until it is dealt with") {
    count_up(registry, 1);
    Registry(scratch.folder(), kSecondBoot).sync_for_shutdown();
    CHECK(host_crashed(Registry(scratch.folder(), {.boot_id = "third"})));
  }
}

TEST_CASE("Whichever sectors a crash loses, nothing is used twice", "[shm][recovery]") {
  const Scratch scratch;
  const Options roomy{.boot_id = kFirstBoot.boot_id, .log_bytes = 16384};
  Registry registry(scratch.folder(), roomy);
  Controls controls(scratch.folder(), roomy);
  count_up(registry, 10);
  registry.sync_job()();
  const Disk synced = copy_disk(scratch.home(roomy));
  count_up(registry, 100);
  const SessionId session = registry.open_session("broker-1", 1s);
  for (int i = 0; i < 1000; ++i) static_cast<void>(controls.next_event_id());
  const EventId event = controls.next_event_id();
  controls.set_frozen(true);
  controls.advance_to(controls.now() + 50min);
  const Instant time = controls.now();
  const Disk latest = copy_disk(scratch.home(roomy));

  constexpr std::size_t kSectorBytes = 512;
  std::mt19937 random(seed());
  std::set<int> counts;
  for (int crash = 0; crash < 100; ++crash) {
    CAPTURE(seed(), crash);
    Disk disk = synced;
    if (random() % 2 == 0) disk["hub"].assign(random() % 2 * sizeof(HubWords), '\0');
    std::string& log = disk.at("log.1");
    for (std::size_t at = 0; at < log.size(); at += kSectorBytes) {
      if (random() % 8 != 0) log.replace(at, kSectorBytes, latest.at("log.1"), at, kSectorBytes);
    }
    restore_disk(scratch, disk);

    Registry rebooted(scratch.folder(), kSecondBoot);
    counts.insert(count_in(rebooted));
    CHECK(host_crashed(rebooted));
    CHECK(rebooted.tree().last_zxid() > registry.tree().last_zxid());
    CHECK(rebooted.open_session("broker-1", 1s) > session);
    CHECK(Controls(scratch.folder(), kSecondBoot).next_event_id() > event);
    CHECK(Controls(scratch.folder(), kSecondBoot).now() > time);
  }
  CHECK(*counts.begin() >= 10);
  CHECK(counts.size() > 3);
}

TEST_CASE("A reboot does not turn back a clock that was stepped far", "[shm][recovery]") {
  const Scratch scratch;
  Controls controls(scratch.folder(), kFirstBoot);
  controls.set_frozen(true);
  controls.advance_to(Instant{100h});
  CHECK(Controls(scratch.folder(), kSecondBoot).now() > Instant{100h});
}

TEST_CASE("Recovery ignores the log of a rollover that lost", "[shm][recovery]") {
  const Scratch scratch;
  Registry registry(scratch.folder(), kFirstBoot);
  count_up(registry, 1);
  REQUIRE(Log::create(scratch.home(kFirstBoot), 99, registry.tree(), {}));
  count_up(registry, 2);
  CHECK(count_in(Registry(scratch.folder(), kSecondBoot)) == 3);
}

TEST_CASE("Recovery refuses a loss that no crash explains", "[shm][recovery]") {
  const Scratch scratch;
  Registry registry(scratch.folder(), {.boot_id = kFirstBoot.boot_id});
  count_up(registry, 3 * kUnsyncedTransactionsMax);
  Disk disk = copy_disk(scratch.home(kFirstBoot));
  disk.at("log.1").resize(1000);
  restore_disk(scratch, disk);
  CHECK(mentions(refusal_of([&] { Registry(scratch.folder(), kSecondBoot); }), "log.1 is damaged"));
  CHECK(copy_disk(scratch.home(kFirstBoot)) == disk);
}

TEST_CASE("A flipped bit, a cut or a lost file is harmless or refused by name", "[shm][recovery]") {
  const Scratch scratch;
  Registry registry(scratch.folder(), kFirstBoot);
  count_up(registry, 4);
  REQUIRE(BoardWriter(scratch.folder(), 1, kFirstBoot).post("belief"));
  const Disk whole = copy_disk(scratch.home(kFirstBoot));
  const bool reboot = GENERATE(false, true);
  const Options& options = reboot ? kSecondBoot : kFirstBoot;

  const auto judge = [&](const Disk& disk) {
    restore_disk(scratch, disk);
    const std::string refusal = refusal_of([&] {
      Registry opened(scratch.folder(), options);
      const int count = count_in(opened);
      CHECK((count == 4 || (reboot && host_crashed(opened))));
      count_up(opened, 1);
      const Registry reopened(scratch.folder(), options);
      CHECK(count_in(reopened) == std::max(count, 0) + 1);
      const bool frozen = Controls(scratch.folder(), options).frozen();
      CHECK_FALSE(frozen);
      const std::optional<Post> post = read_board(scratch.folder(), 1, options);
      if (post) CHECK(post->payload == "belief");
    });
    if (!refusal.empty()) CHECK(mentions(refusal, scratch.home(kFirstBoot)));
  };
  std::mt19937 random(seed());
  for (const auto& [name, bytes] : whole) {
    // Only zeros follow, or in the hub the slots of sessions.
    const std::size_t used = name == "hub" ? 160 : bytes.find_last_not_of('\0') + 1;
    for (std::size_t at = 0; at < used; ++at) {
      CAPTURE(seed(), reboot, name, at);
      Disk disk = whole;
      disk[name][at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
      judge(disk);
      disk[name].resize(at);
      if (at % 7 == 0) judge(disk);
      disk.erase(name);
      if (at == 0) judge(disk);
    }
  }
}

TEST_CASE("A log whose tail is wiped is not taken for a shorter one", "[shm][recovery]") {
  const Scratch scratch;
  Registry registry(scratch.folder(), kFirstBoot);
  count_up(registry, 4);
  Disk disk = copy_disk(scratch.home(kFirstBoot));
  std::string& log = disk.at("log.1");
  std::fill(log.begin() + 192, log.begin() + 200, '\0');  // The first record's link.
  restore_disk(scratch, disk);
  CHECK(mentions(refusal_of([&] { Registry(scratch.folder(), kFirstBoot); }), "before zxid 5"));
}

TEST_CASE("A file of another version is refused as such", "[shm][recovery]") {
  const Scratch scratch;
  const Registry registry(scratch.folder(), kFirstBoot);
  Disk disk = copy_disk(scratch.home(kFirstBoot));
  disk.at("log.1")[offsetof(Preamble, version)] = 3;
  restore_disk(scratch, disk);
  for (const Options& options : {kFirstBoot, kSecondBoot}) {
    CHECK(mentions(refusal_of([&] { Registry(scratch.folder(), options); }), "format version 3"));
  }
}

TEST_CASE("A record is stored as docs/registry.md shows it", "[shm][recovery]") {
  CHECK(checksum_of("123456789") == 0xe3069283);  // CRC-32C's check value.
  const Scratch scratch;
  Registry registry(scratch.folder(), kFirstBoot);
  REQUIRE(registry.multi(kNoSession, {create("/a", "hi")}, EventId{7}).code == Code::kOk);
  std::string hex;
  for (const unsigned char byte : copy_disk(scratch.home(kFirstBoot)).at("log.1").substr(192, 82)) {
    hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  CHECK(hex ==
        "0000000000000000"
        "0100000000000000"
        "0100000032000000"
        "924d79ec00000000"
        "0200000000000000000700000000000000000000000000000001000000"
        "0000000000ffffffff020000002f61020000006869");
}

TEST_CASE("A boot id that is not a plain name is refused", "[shm][recovery]") {
  const Scratch scratch;
  CHECK(mentions(refusal_of([&] { Controls(scratch.folder(), {.boot_id = "../x"}); }), "letters"));
}

}  // namespace brokerlab::shm::test
