// What we tell somebody whose words are not a command. A guess is only ever shown, and never run.
#pragma once
#include <string>
#include <vector>

namespace brokerlab::lab {

using CommandWords = std::vector<std::string>;  // The words after "ctl".

struct Advice {
  CommandWords command;  // It is checked before it is shown. It may be empty if there is a remark.
  std::string remark;    // Whole sentences, shown above the command.
};

}  // namespace brokerlab::lab
