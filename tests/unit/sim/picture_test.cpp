// What the page's picture is sent of a simulated cluster.
#include <nlohmann/json.hpp>

#include "lab/cluster/concealment.h"
#include "lab/explain/audit/quiet_audits.h"
#include "lab/ui/page/live_view.h"
#include "tests/unit/sim/support.h"

namespace brokerlab::sim {
namespace {

using Scene = nlohmann::json;

class WatchedCluster : public TestCluster {
 public:
  explicit WatchedCluster(const std::string& up = "up")
      : TestCluster({up, "topic create t --assignment 1:2:3", "settle"}) {}

  Scene after(const Lines& lines) {
    play(lines);
    const lab::QuietAudits quiet;
    return Scene::parse(view_.look(lab::audit_for_page(context()), true).value().scene.text());
  }

 private:
  lab::LiveView view_{context()};
};

// Each as "FROM>TO LABEL".
std::multiset<std::string> arrows_of(const Scene& messages) {
  std::multiset<std::string> arrows;
  for (const Scene& each : messages) {
    arrows.insert(each.value("from", "") + ">" + each.value("to", "") + " " +
                  each.value("label", ""));
  }
  return arrows;
}

}  // namespace

TEST_CASE("A record is followed from its producer to a consumer", "[picture]") {
  WatchedCluster lab(GENERATE("up", "up --mode kraft"));
  lab.after({"pause 3"});
  const Scene waiting = lab.after({"produce t a --acks 1", "wait 100ms"})["trails"].back();
  CHECK(waiting["answered"] == true);
  CHECK(waiting["read"] == false);
  CHECK_FALSE(lab::mentions(waiting.dump(), "committed"));

  const Scene trail = lab.after({"resume 3", "wait 100ms", "consume t"})["trails"].back();
  CHECK(arrows_of(trail["steps"]) ==
        std::multiset<std::string>{"producer ctl>1 Produce", "1>1 ", "1>producer ctl ack",
                                   "1>2 records", "2>1 Fetch", "1>3 records", "3>1 Fetch", "1>1 ",
                                   "1>consumer ctl records"});
  CHECK(trail["steps"].back()["to"] == "consumer ctl");
}

TEST_CASE("The acknowledgement of acks=all is drawn after a follower's fetch", "[picture]") {
  WatchedCluster lab;
  std::map<int, Scene> by_id;
  Scene message;
  const Scene scene = lab.after({"produce t a"});
  for (const Scene& each : scene["messages"]) {
    by_id[each["id"]] = each;
    if (each["label"] == "ack") message = each;
  }
  std::vector<std::string> labels{message.at("label")};
  while (!message["after"].is_null()) {
    message = by_id.at(message["after"]);
    labels.push_back(message["label"]);
  }
  CHECK(labels[1] == "Fetch");
  CHECK(labels[2] == "records");
  CHECK(labels.back() == "Produce");
}

TEST_CASE("A trail ends where another record may take its offset", "[picture]") {
  WatchedCluster lab;
  lab.after({"isolate 1 --from peers,registry", "expect leader:t-0 == 2 within 2session"});
  const Scene id = lab.after({"produce t lost --acks 1 --to 1"})["trails"].back()["id"];
  const Scene scene = lab.after(
      {"produce t kept --to 2", "heal", "settle", "elect preferred t-0", "settle", "consume t"});
  REQUIRE(scene["trails"][0]["id"] == id);
  CHECK(scene["trails"][0]["read"] == false);
  CHECK(!scene["trails"][0]["ending"].get<std::string>().empty());
}

TEST_CASE("Messages stop at a cut until it is healed, unless a mystery hides it", "[picture]") {
  WatchedCluster lab;
  lab.after({"produce t a"});
  const Scene scene = lab.after({"cut 2 1 --one-way", "wait 1s"});
  CHECK(arrows_of(scene["stopped"]) == std::multiset<std::string>{"1>2 reply"});
  CHECK(scene["partitions"][0]["trouble"] == "WAITS FOR ISR");
  CHECK(arrows_of(lab.after({"wait 40s"})["stopped"]).contains("2>1 Fetch"));

  lab::make_folder(lab.context().folder + "/challenge");
  lab::keep_secret(lab.context().folder, {{lab.world.faults.faults.at(0).cause}});
  CHECK(lab.after({"wait 40s"})["stopped"].empty());
  lab::give_up_secret(lab.context().folder);
  CHECK_FALSE(lab.after({"wait 40s"})["stopped"].empty());
  CHECK(lab.after({"heal"})["stopped"].empty());
}

TEST_CASE("Votes and heartbeats are drawn in KRaft mode", "[picture]") {
  WatchedCluster lab("up --mode kraft");
  CHECK(lab::mentions(lab.after({"wait 3s"})["messages"].dump(), "heartbeat"));
  lab.after({"kill 101"});
  const std::string messages = lab.after({"freeze", "step 5s"})["messages"].dump();
  CHECK(lab::mentions(messages, R"("label":"Vote")"));
  CHECK(lab::mentions(messages, R"("label":"yes")"));
}

TEST_CASE("A load is sampled at normal speed, and is whole when slowed", "[picture]") {
  WatchedCluster lab;
  const auto writes_in = [](const Scene& scene) {
    return arrows_of(scene["messages"]).count("producer ctl>1 Produce");
  };
  CHECK(writes_in(lab.after({"load start t --rate 20", "wait 2s"})) == 1);
  const Scene slowed = lab.after({"speed 0.1", "wait 250ms"});
  CHECK(writes_in(slowed) >= 1 + 4);
  CHECK(lab.after({"wait 10s"})["messages"].size() <= 160);
}

TEST_CASE("A producer is drawn with the zombie that it still uses", "[picture]") {
  WatchedCluster lab;
  lab.after({"load start t --rate 10 --acks 1", "isolate 1 --from peers,registry"});
  const Scene producer = lab.after({"expect leader:t-0 == 2 within 2session"})["parties"].back();
  CHECK(producer["party"] == "producer ctl");
  CHECK(producer["brokers"] ==
        Scene::parse(R"([{"broker":1,"partitions":["t-0"],"more":0,"does_not_lead":"t-0"}])"));
}

TEST_CASE("A group has its members, commits and lag", "[picture]") {
  WatchedCluster lab;
  const Scene left =
      lab.after({"produce t a b", "consume t --group g", "produce t c"})["groups"][0];
  CHECK(left["partitions"] ==
        Scene::parse(R"([{"name":"t-0","member":null,"committed":2,"lag":1}])"));
  const Scene reading = lab.after({"load start t --rate 10 --group g"})["groups"][0];
  CHECK(reading["members"].size() == 1);
  CHECK(reading["partitions"][0]["member"] == 0);
  CHECK(reading["state"] == "Stable");
  CHECK(lab.after({"kill " + reading["coordinator"].dump()})["groups"][0]["state"].is_null());
}

TEST_CASE("Looking does not change a run", "[picture]") {
  const auto next_roll = [](bool looks) {
    WatchedCluster lab;
    for (const char* line : {"load start t --group g", "cut 1 2", "wait 8s", "kill 1", "wait 8s"})
      looks ? static_cast<void>(lab.after({line})) : lab.play({line});
    return std::pair(lab.world.dice.next(), lab.world.scheduler.now());
  };
  CHECK(next_roll(true) == next_roll(false));
}

TEST_CASE("A stopped broker is drawn with what its disk has", "[picture]") {
  WatchedCluster lab;
  const auto end_of = [](const Scene& scene, int place) {
    return scene["partitions"][0]["replicas"][place]["end"];
  };
  CHECK(end_of(lab.after({"produce t a b", "kill 2 3"}), 2) == 2);
  CHECK(end_of(lab.after({"wipe 3"}), 2) == 0);
  const Scene swapped = lab.after({"swap 2 3"});
  CHECK(end_of(swapped, 1) == 0);
  CHECK(end_of(swapped, 2) == 2);
  CHECK(lab.after({"powercut 1"})["power_lost"] == Scene::array({1}));
}

TEST_CASE("Troubles are drawn first, also past the limit", "[picture]") {
  WatchedCluster lab;
  lab.after({"topic delete t", "topic create a --partitions 130 --replication-factor 1",
             "topic create z --assignment 1:2,1:2"});
  const Scene scene =
      lab.after({"cut 1 2", "produce z a --partition 0 --acks 1",
                 "produce z b --partition 1 --acks 1", "expect under-replicated == 2 within 60s"});
  CHECK(scene["partitions"][1]["name"] == "z-1");
  CHECK(scene["partitions"][1]["trouble"] == "UNDER-REPLICATED");
  CHECK(lab.after({"isolate 1 --inbound"})["partitions"][0]["trouble"] == "UNREACHABLE");
  CHECK(lab.after({"kill 1 2 3"})["troubled_not_drawn"] == 12);
}

TEST_CASE("A count of writes is true while the audit is older than the load", "[picture]") {
  WatchedCluster lab;
  lab.play({"load start t", "wait 1s"});
  const lab::Audits audits = lab::audit_for_page(lab.context());
  lab.play({"wait 1s"});
  const Scene scene = Scene::parse(lab::LiveView(lab.context()).look(audits, true)->scene.text());
  CHECK(scene["clients"][0]["acked"] == scene["clients"][0]["load"]["acked"]);
}

}  // namespace brokerlab::sim
