// The end of a lesson: what to do in production, each step on real Kafka, and what KRaft changes.
#pragma once
#include <string>
#include <vector>

#include "lab/script/script.h"
#include "lab/script/step.h"
#include "lab/script/view.h"

namespace brokerlab::lab {

// False if the script surely has no recap. Only then can we skip the snapshots that recipes need.
[[nodiscard]] bool may_have_recap(const Script& script);

// It collects its lines as the script plays, so that `when` and variables have their effect.
class Recap {
 public:
  void add(const Step& step, int line, const std::string& on_kafka);
  // None, unless the script has a `lesson`, `production`, `kafka`, `kraft` or `next` line.
  [[nodiscard]] std::vector<Cue> cues() const;

 private:
  struct Entry {
    int line = 0;
    std::string text;
    std::string on_kafka;     // For a command. Empty if Kafka has no such thing.
    bool written = false;     // True if the script gave the text, which replaces our own.
    bool only_looks = false;  // Such a command is listed only once.
  };
  bool wanted_ = false;
  std::vector<Entry> production_;
  std::vector<Entry> commands_;
  std::vector<Entry> kraft_;
  std::vector<Entry> next_;
};

}  // namespace brokerlab::lab
