// Finding the answer in what a student has written, and the student in a file's name.
#include "brokerd/base/text.h"
#include "lab/classroom/answers/document.h"
#include "lab/classroom/answers/find_answer.h"
#include "lab/classroom/answers/site_names.h"
#include "lab/command/table.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

const WantedChallenge kHomework{"hw", "Move the leader"};

// The lines, with "; " between them, a ? before each that may fail, and a ! if it was refused.
std::string commands_found_in(std::string_view text) {
  std::vector<std::string> lines;
  for (const AnswerLine& line : find_answer(text, kHomework).lines) {
    lines.push_back((line.was_refused ? "!"
                     : line.may_fail  ? "?"
                                      : "") +
                    std::string(trim(line.text)));
  }
  return join(lines, "; ");
}

struct TextWithCommands {
  const char* text;
  const char* commands;
};

void require_commands(std::initializer_list<TextWithCommands> rows) {
  for (const auto& [text, commands] : rows) {
    CAPTURE(text);
    CHECK(commands_found_in(text) == commands);
  }
}

// The numbers of the lines that were passed over, each with its reason.
std::string notes_on(std::string_view text) {
  std::string notes;
  for (const auto& [number, reason] : find_answer(text, kHomework).skipped) {
    notes += std::to_string(number) + ": " + reason + "\n";
  }
  return notes;
}

std::string students_of(const std::vector<std::string>& paths) {
  std::vector<std::string> students;
  for (const std::optional<SiteStudent>& student : students_named_by(paths)) {
    students.push_back(student ? student->site + ":" + student->name + ":" + student->id : "-");
  }
  return join(students, " ");
}

}  // namespace

TEST_CASE("A script is its own answer", "[answers]") {
  require_commands({
      {"# mine\nstop 2 3\n\n$ ctl START 2\nwait 1s\n", "stop 2 3; START 2; wait 1s"},
      {"let a = get leader:t-0\nfails kill $a\nexpect lost:t > 0",
       "let a = get leader:t-0; fails kill $a; expect lost:t > 0"},
      {"ctl expect lost:t > 0\nctl produce t a;b 'c | d'",
       "expect lost:t > 0; produce t a;b 'c | d'"},
      {"produce t x \\\n  --acks 1", "produce t x --acks 1"},
      {"answer broker=3\ncourse answer cut=peers", "answer broker=3; course answer cut=peers"},
  });
}

TEST_CASE("Sentences are passed over, and typing mistakes are not", "[answers]") {
  require_commands({
      {"Name: Ann\nStop the followers first.\nstop 2 3\nProduce a record.\nThanks!", "stop 2 3"},
      {"start by stopping both followers\nstop 2 3\nwhen the leader dies it is lost", "stop 2 3"},
      {"ctl is the program that I used\nProduce a record\nctl produce t x", "produce t x"},
      {"Stop 2 3\nSettle\nElect preferred", "Stop 2 3; Settle; Elect preferred"},
      {"Grade 12\nStep 1\nLoad test 2 was fine\nRun 1\nctl stop 2.", "stop 2"},
      {"ctl stop 2\nNote: `ctl heal` is not needed.\n`ctl kill 1` would be wrong.", "stop 2"},
      {"stpo 2\nstart 2 --foce\nctl strat 3", "stpo 2; start 2 --foce; strat 3"},
      {"I tried flush.ms first.\nKafka does not sync.\nWhy it works", ""},
  });
}

TEST_CASE("Commands are found in lists and in Markdown", "[answers]") {
  require_commands({
      {"1. ctl stop 2 3\n2) produce t x\n(3) kill 1.\nStep 4: ctl start 2 (it has no record)",
       "stop 2 3; produce t x; kill 1; start 2"},
      {"- ctl stop 2 - so the ISR shrinks\n* `ctl kill 1`\n\u2022 Bring it back: ctl start 2",
       "stop 2; kill 1; start 2"},
      {"1. Run `stop 2 3`, so that `acks=all` needs one copy.\n2. `kill 1`", "stop 2 3; kill 1"},
      {"  501  ctl stop 2\n  502  ls\n  503  ctl kill 1", "stop 2; kill 1"},
      {"# Homework\n1. `ctl kill 1` comes last.\n```sh\nctl stop 2\n```\n```\nStopped broker "
       "2.\n```\n"
       "~~~\nkill 1\n~~~",
       "stop 2; kill 1"},
      {"First I ran `ctl stop 2`, and then `ctl kill 1`.", "stop 2; kill 1"},
      {"I did not need `ctl kill 1`.\n\n    ctl stop 2", "stop 2"},
      {"Answer: broker=3", "answer broker=3"},
  });
}

TEST_CASE("In a terminal session only what was typed counts", "[answers]") {
  const std::string prompt =
      GENERATE("$ ", "ann@box:~/kafka$ ", "c@laptop ~ % ", "[ann@box hw]$ ", "root@box:/# ",
               "(base) ann@box ~ % ", "PS C:\\hw> ", "\u276f ", "\u279c  hw git:(main) ",
               "\x1b[01;32mann@box\x1b[00m:~$ ");
  CAPTURE(prompt);
  const std::string text =
      prompt +
      "ctl course start hw\nYou may look, and run:\n  stop kill\n  produce t --acks all\n" +
      prompt + "ctl stpo 2\n'stpo' is not a command.\n" + prompt + "ctl stop --help\n" + prompt +
      "ls\nkill 1\n" + prompt + "./build/bin/ctl stop 2 | cat\nExpected lost:t > 0\n" + prompt +
      "ctl course check\nNext: ctl heal\n" + prompt + "ctl down --purge\n";
  CHECK(commands_found_in(text) == "?stop 2");
  CHECK(mentions(notes_on(text), "5: 'stpo' is not a command"));
  CHECK(mentions(notes_on(text), "9: 'kill 1' was taken for output"));
}

TEST_CASE("A session keeps its timing, its shell and its last attempt", "[answers]") {
  require_commands({
      {"ann@box:~$ctl kill 1\nKilled.", "?kill 1"},
      {"$ ctl kill 1; ctl start 1\nKilled.", "?kill 1; wait 0s; ?start 1"},
      {"$ ctl shell\nctl> kill 1\nKilled.\nctl (frozen)> wait 1s\nctl> save a.lab\nctl> exit",
       "?kill 1; ?wait 1s"},
      {"$ ctl course start hw\nOK\n$ ctl kill 1\n$ ctl down\n$ ctl course start hw.lab\n$ ctl kill "
       "2\n"
       "$ ctl course start next\n$ ctl kill 3",
       "?kill 2"},
  });
}

TEST_CASE("A prompt in one line does not hide the commands that have none", "[answers]") {
  require_commands({
      {"course start hw --seed 4\nstop 1\nsettle\nstart 1\nctl> status",
       "?stop 1; ?settle; ?start 1; ?status"},
      {"stop 1\nwait 0.5session\n$ ctl course check\nNot yet.", "?stop 1; ?wait 0.5session"},
      {"Name: Ann\nstop 1\n$ ctl kill 2\nKilled broker 2.\n1. `start 1`\nctl heal",
       "?stop 1; ?kill 2; ?start 1; ?heal"},
      {"set -e\nfor b in 1 2; do\nctl stop $b\ndone\n$ ctl course check\nNot yet.",
       "let b = 1; stop $b; let b = 2; stop $b"},
      {"$ for b in 1 2; do\n> ctl stop $b\n> done\nStopped.\n$ ctl heal",
       "let b = 1; ?stop $b; let b = 2; ?stop $b; ?heal"},
      {"$ cat answer.lab\nstop 1\n$ ctl course check\nNot yet.", "?stop 1"},
      // These only repeat what was typed, or are output.
      {"produce t x\nProof:\n$ ctl produce t x\nOK", "?produce t x"},
      {"ctl course start hw\nYou may look, and run:\nheal\nproduce t --acks all\n$ ctl stop 1",
       "?stop 1"},
      {"$ ctl course solution\nkill 2\n$ ctl stop 1\nTry:\n  ctl heal\nproduce orders.", "?stop 1"},
  });
  CHECK(find_answer("course start hw --seed 4\nstop 1\nctl> stop 1", kHomework).variant->seed == 4);
}

TEST_CASE("A command that is not played is named", "[answers]") {
  CHECK(mentions(notes_on("stop 1\n```\nctl start 1\n```"), "1: 'stop 1' was taken for"));
  CHECK(mentions(notes_on("#!/bin/sh\nstop 1\nctl start 1"), "2: 'stop 1' was taken for"));
  CHECK(mentions(notes_on("$ ctl stop 1\nThen: ctl start 1"), "2: 'start 1' was taken for"));
  CHECK(mentions(notes_on("# ctl stop 1\nctl start 1"), "1: It begins with #"));
  CHECK(mentions(notes_on("stop 1\nelect prefered"), "2: It is a sentence, or a command with"));
  CHECK(notes_on("1. `ctl stop 1`\n```\nctl stop 1\n```").empty());
  CHECK(notes_on("$ ctl help\n  produce     Write records\n$ ctl heal").empty());
  CHECK(commands_found_in("# ctl stop 1\nStopped broker 1.\n# ctl start 1") == "?stop 1; ?start 1");
}

TEST_CASE("What cannot act on the challenge's lab is no part of the answer", "[answers]") {
  const std::string line =
      GENERATE("watch", "web --share", "grade hw.lab a.lab", "shell", "run acks", "doctor", "labs",
               "record a.rec", "events --follow", "metrics --serve", "why", "kill --help");
  CAPTURE(line);
  CHECK(commands_found_in("$ ctl stop 1\nStopped.\n$ ctl " + line) == "?stop 1");
  CHECK(commands_found_in("ctl stop 1\nctl " + line) == "stop 1");
}

TEST_CASE("A session counts only while the challenge's rules held", "[answers]") {
  require_commands({
      {"$ ctl kill 1\nThis challenge does not allow `kill`. You may only look.\n$ ctl kill 2",
       "!kill 1; ?kill 2"},
      {"$ ctl freeze\nFrozen.\n$ ctl stop 1\n$ ctl step\n$ ctl thaw", "?stop 1"},
      {"ctl up\nThis challenge does not allow `up`.\nTo leave the challenge: ctl down\nctl heal",
       "!up; heal"},
      {"freeze\nrun a.lab --lab x", "freeze; run a.lab --lab x"},
      {"$ ctl stop 1\n$ ctl course check\nPassed: Move the leader\n$ ctl kill 2", "?stop 1"},
      {"$ ctl stop 1\nStopped.\n$ ctl down\n$ ctl up\n$ ctl kill 2", "?stop 1"},
      {"$ ctl stop 1\n$ ctl course next\nYou are in a challenge.\n$ ctl stop 2",
       "?stop 1; ?stop 2"},
      {"a@b:~$ ctl stop 1\na@b:~$ ctl course start acks\n$ ctl up\nUp.\na@b:~$ ctl stop 2",
       "?stop 1; ?stop 2"},
  });
}

TEST_CASE("The attempt at the graded challenge is found under the handout's name", "[answers]") {
  const std::string own = "$ ctl course start hw1.lab\nOK\n$ ctl stop 1\n";
  const std::string titled = "$ ctl course start hw1.lab\nMove the leader\n$ ctl stop 1\n";
  const std::string later = "\n$ ctl kill 2\n";
  CHECK(commands_found_in(own + "$ ctl course start lose-a-write" + later) == "?stop 1");
  CHECK(commands_found_in(own + "$ ctl course next" + later) == "?stop 1");
  CHECK(commands_found_in(titled + "$ ctl course start hw2.lab" + later) == "?stop 1");
  CHECK(commands_found_in(titled + "$ ctl course start hw1.lab" + later) == "?kill 2");
  CHECK(mentions(complaint([&] { return notes_on(own + "$ ctl course start hw2.lab" + later); }),
                 "Lines 1 and 4 begin different challenges"));
  CHECK(find_answer(own, kHomework).other_challenge.empty());
  CHECK(
      find_answer("course start hw2.lab\n# Challenge: Another\nheal", kHomework).other_challenge ==
      "hw2");
}

TEST_CASE("A few words of prose are no command", "[answers]") {
  const std::string words = GENERATE("why", "WHY", "why it works", "start", "start here", "done",
                                     "steps", "Step", "answer", "topic", "try again", "wait a bit");
  CAPTURE(words);
  CHECK(commands_found_in("stop 1\n" + words + "\nstart 1") == "stop 1; start 1");
}

TEST_CASE("A word processor's hyphens are hyphens", "[answers]") {
  CHECK(text_of_document("a.txt", "reas\u00adsign t\u20110\u20032") == "reassign t-0 2");
  CHECK(text_of_document("a.html", "<p>t&#8209;0</p>") == "t-0\n");
}

TEST_CASE("A shell script is read, and never run", "[answers]") {
  require_commands({
      {"#!/bin/bash\nset -euo pipefail\ncd \"$(dirname \"$0\")\"\nDIR=$HOME/x\nkill 4242\n"
       "echo 'ctl heal'\nctl stop 2 >/dev/null 2>&1 && ctl stop 3 # both\nctl kill 1 || true\nctl "
       "down",
       "stop 2; stop 3; ?kill 1"},
      {"#!/bin/sh\nCTL=./bin/ctl\nT=t\necho x | \"$CTL\" produce $T\nsleep 3",
       "let T = t; ?produce $T x; wait 0.5session; try settle"},
      {"set -e\nctl() { ./bin/ctl \"$@\"; }\nctl heal", "heal"},
      {"set -e\nctl kill $(ctl get leader:t-0)", "let result1 = get leader:t-0; kill ${result1}"},
      {"set -e\nfor b in 1 2; do\n  ctl restart $b\ndone",
       "let b = 1; restart $b; let b = 2; restart $b"},
      {"#!/bin/sh\ncleanup() { ctl down; }\nctl shell <<EOF\nstop 2\nEOF\ncat <<EOF\nctl heal\nEOF",
       "?stop 2"},
  });
  CHECK(mentions(
      complaint([] { return commands_found_in("#!/bin/sh\nif true; then\nctl kill 1\nfi"); }),
      "Line 3: No shell runs an answer"));
}

TEST_CASE("Only a saved preamble and a closing down are skipped", "[answers]") {
  const std::string preamble =
      "# The brokers and topics that were there, without their records and faults.\n"
      "up --brokers 3\nstart 7\ntopic create t --assignment 1:2\nstop 2\n";
  CHECK(commands_found_in(preamble + "\nstop 1\ndown\ncourse check") == "stop 1");
  CHECK(commands_found_in(preamble + "wipe 1\n\nstop 1") == "wipe 1; stop 1");
  CHECK(commands_found_in("up\nstop 1") == "up; stop 1");
  CHECK(commands_found_in("down\nstop 1") == "down; stop 1");
}

TEST_CASE("An answer names its variant", "[answers]") {
  const FoundAnswer own =
      find_answer("course start hw --student ' Ann' --mode kraft\nheal", kHomework);
  CHECK(own.variant->student == "ann");
  CHECK(own.mode == ClusterMode::kKraft);
  const char* const session =
      "$ ctl course start hw\nThis is mystery number 77. No view\n$ ctl course answer a=1";
  CHECK(find_answer(session, kHomework).variant->seed == 77);
  CHECK(find_answer("$ ctl course start hw\nThis is variant number 9.\n$ ctl heal", kHomework)
            .variant->seed == 9);
  CHECK(!find_answer("To begin again: ctl course start hw --student ID\nheal", kHomework).variant);
  for (const char* const id : {"ZO\u00cb", "Zoe\u0308", "ZOE\u0308 "}) {
    CHECK(variant_of_student(id).student == "zo\u00eb");
  }
  CHECK(variant_of_student("Jos\xe9").student == "jos\xe9");
  // The check value of CRC-32C. Answers that were handed in depend on it.
  CHECK(variant_of_student("123456789").seed == 0xe3069283);
}

TEST_CASE("Only the names of Moodle and Canvas tell whose a file is", "[answers]") {
  CHECK(students_of({"hw/Ann Lee_7_assignsubmission_file/src/a.txt",
                     "Bo_12_assignsubmission_file_hw_10_20_a.txt",
                     "Bo_12_assignsubmission_onlinetext_/onlinetext.html"}) ==
        "moodle:Ann Lee:7 moodle:Bo:12 moodle:Bo:12");
  CHECK(students_of({"leeann_1001_77012_hw_1.txt", "de_la_cruz_LATE_1002_77013_a.zip/a.txt",
                     "bo_1003_text.html", "anon_x7Kp2_77014_a.txt"}) ==
        "canvas:leeann:1001 canvas:de_la_cruz:1002 canvas:bo:1003 canvas:anon:x7Kp2");
  CHECK(students_of({"ann/answer.txt", "ann_1001.txt", "hw_1_2_ann.txt", "hw_2026_10_ann.txt",
                     "hw_2026_10_bob.txt", "week_10_20_x/ann.txt"}) == "- - - - - -");
}

}  // namespace brokerlab::lab
