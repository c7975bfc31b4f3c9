// The end of a lesson: what to do in production, each step on real Kafka, and what KRaft changes.
#pragma once
#include <string>
#include <vector>

#include "lab/script/audience.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

// Gathers as the script plays, so that `when` and variables have their effect.
class Recap {
 public:
  void add(const Step& step, int line);
  // None, unless the script has a `lesson`, `production`, `kafka`, `kraft` or `next` line.
  [[nodiscard]] std::vector<Cue> cues() const;

 private:
  struct Entry {
    int line = 0;
    std::string text;
    std::string on_kafka;  // For a command. Empty if Kafka has no such thing.
    bool written = false;  // By the script, which replaces what we would say.
  };
  bool wanted_ = false;
  std::vector<Entry> production_;
  std::vector<Entry> commands_;
  std::vector<Entry> kraft_;
  std::vector<Entry> next_;
};

}  // namespace brokerlab::lab
