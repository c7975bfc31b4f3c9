#include "lab/command/advice/phrases.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/parser.h"
#include "lab/command/vocabulary.h"

namespace brokerlab::lab {
namespace {

struct Phrase {
  // Groups of words, with blanks between them. One word of each group must be typed, in any order.
  // A typed word may have dashes in front, or an "s" at its end.
  const char* typed;
  const char* meant;
  const char* remark = "";
  bool drops_other_words = false;
};

// The first phrase that gives a valid command is suggested, so the longer ones come first.
constexpr Phrase kPhrases[] = {
    {"create|make|add|new topic", "topic create"},
    {"delete|remove|rm|drop|del|destroy topic", "topic delete"},
    {"list|ls|show|get|see|view|all topic", "topic list"},
    {"describe|desc|list|show|get|see|view|info|inspect topic", "topic describe"},
    {"alter|change|edit|update|modify|grow topic", "topic alter"},
    {"config|configure|set|alter|change|setting topic", "config topic"},
    {"config|configure|set|alter|change|setting broker", "config broker"},
    {"config get|set|show|list|describe", "config broker"},
    {"config get|set|show|list|describe", "config topic"},
    {"add|create|increase partition", "topic alter"},
    {"list|ls|show|get|see|view|all consumer group", "group list"},
    {"describe|desc|show|get|see|view|info consumer group", "group describe"},
    {"list|ls|show|get|see|view|all group|consumer|consumer-group", "group list"},
    {"describe|desc|show|get|see|view|info group|consumer|consumer-group", "group describe"},
    {"start|create|make|new|launch|run|boot cluster|kafka|lab", "up"},
    {"stop|shutdown|shut|halt|end|close|kill cluster|kafka|lab|everything", "down"},
    {"delete|remove|destroy|reset|rm|purge cluster|kafka|lab|everything|all", "down --purge",
     "This deletes the cluster with all its records."},
    {"restart|reboot cluster|kafka|lab|everything", "restart all"},
    {"stop|kill zookeeper|zk|registry", "outage", "`ctl heal` ends the outage."},
    {"start zookeeper|zk|registry", "up", "The lab's registry plays the part of ZooKeeper."},
    {"list|ls|show|get|see|view|describe|check broker|node|cluster|partition|leader|isr|status",
     "status"},
    {"list|ls|show|see|view lesson|challenge|course|exercise|progress", "course"},
    {"list|ls|show|see|view command|option", "help"},
    {"list|ls|show|get|see|view message|record", "consume"},
    {"list|ls|show|get|see|view|tail log", "logs"},
    {"list|ls|show|get|see|view event", "events"},
    {"list|ls|show|get|see|view|compare replica", "replicas"},
    {"list|ls|show|get|see|view metric", "metrics"},
    {"start|begin|run|generate load|traffic|producer", "load start"},
    {"stop|end|kill load|traffic|producer", "load stop"},
    {"start|run consumer", "consume"},
    {"stop|pause clock|time", "freeze"},
    {"start|resume clock|time", "thaw"},
    {"add|new|create broker|node", "start", "An id that is not in use adds a broker."},
    {"delete|remove|rm|drop broker|node", "stop",
     "A broker stays in its lab, but you can stop it."},
    {"run broker|node", "start"},
    {"kill|crash leader", "kill leader:orders-0",
     "In the place of orders-0, write your topic, a dash and its partition's number."},
    {"slow down", "slow"},
    {"fill disk", "disk full"},
    {"break disk", "disk broken"},
    {"slow disk", "disk slow"},
    {"power cut|off|outage|failure", "powercut"},
    {"shut down", "stop"},
    {"shut down", "down"},
    {"partition|split network", "split"},
    {"fix|repair|restore|heal|reconnect network|fault|disk|everything", "heal"},
    {"elect|election unclean", "elect unclean"},
    {"elect|election|rebalance|balance leader|preferred", "elect preferred"},
    {"next|continue|start lesson|challenge|course|tutorial|exercise", "course next"},
    {"course begin|go|continue|resume|proceed", "course next"},
    {"course run|play|open|take|begin|lesson|challenge", "course start"},
    {"course stop|quit|exit|leave|end|abort", "down", "This leaves a challenge."},
    {"course done|finish|verify|test|grade", "course check"},
    {"course status|progress|ls", "course"},
    {"give up", "course solution"},
    {"high watermark", "get hw"},

    // Words for the cluster and its brokers
    {"start|launch|boot|init|setup", "up"},
    {"stop|shutdown|halt|teardown", "down"},
    {"up|launch|boot|revive|recover|unkill", "start"},
    {"down|shutdown|halt|terminate", "stop"},
    {"reset|destroy|clean|cleanup|purge", "down",
     "This keeps the data. With --purge it also deletes the lab."},
    {"crash|fail|break|die", "kill"},
    {"reboot|bounce", "restart"},
    {"freeze|suspend|hang", "pause"},
    {"thaw|unfreeze|unpause|wake|continue", "resume"},
    {"unfreeze|unpause|resume", "thaw"},
    {"pause", "freeze", "This stops the lab's clock. To pause a broker, give its id."},
    {"netsplit|cut", "split"},
    {"disconnect|block|unplug|firewall|cut", "isolate"},
    {"disconnect|block|isolate", "cut"},

    {"reconnect|connect|unblock|unisolate|uncut|fix|repair|restore|undo", "heal"},
    {"delay|latency|throttle", "slow"},
    {"latency", "delay"},
    {"erase|format", "wipe"},
    {"poweroff", "powercut"},
    {"ps|jps|ls|list|show|info|state|health|describe|broker|node|cluster|partition", "status"},
    {"status|describe|show|info|broker|node|explain|diagnose|debug", "why"},
    {"address|port|url|bootstrap-server", "bootstrap"},

    // Words for topics, records and groups
    {"topic", "topic list"},
    {"topic|describe|desc", "topic describe"},
    {"create|make|new", "topic create"},
    {"delete|remove|rm|drop|del", "topic delete"},
    {"alter", "topic alter"},
    {"config|configure|set|setting", "config broker"},
    {"config|configure|set|setting", "config topic"},
    {"send|write|publish|put|push|producer|post", "produce"},
    {"tail|log", "logs"},
    {"read|receive|fetch|poll|subscribe|cat|tail|consumer|message", "consume"},
    {"group|consumer|consumer-group", "group list"},
    {"group|consumer-group", "group describe"},
    {"load|traffic", "load start"},
    {"move|migrate", "reassign"},
    {"elect|election", "elect preferred"},
    {"leader", "get leader"},
    {"isr", "get isr"},
    {"hw|watermark|high-watermark", "get hw"},
    {"epoch", "get epoch"},
    {"lag", "get lag"},
    {"lost", "get lost"},
    {"coordinator", "get coordinator"},
    {"controller", "get controller"},
    {"offset|leader|isr", "status"},

    // Words for looking, and for the course
    {"history|timeline", "events"},
    {"top|monitor", "watch"},
    {"ui|gui|dashboard|browser|page", "web"},
    {"zookeeper|zk|znode", "registry ls"},
    {"assert|check|verify", "expect"},
    {"sleep|wait", "settle",
     "In a script or in `ctl shell`, `wait 5s` lets five seconds pass. This command waits until "
     "the cluster has finished reacting.",
     true},
    {"next|continue|begin|tutorial|learn|demo|run", "course next"},
    {"lesson|challenge|course|exercise|progress|list", "course"},
    {"lesson|challenge|play|exercise", "course start"},
    {"lesson|challenge", "course", "Each lesson has a name. The command below lists them.", true},
    {"hint|stuck", "course hint"},
    {"check|done|verify", "course check"},
    {"answer", "course answer"},
    {"solution|solve", "course solution"},
    {"submit", "course submit"},
    {"export", "course export"},
    {"definition|term|word|dictionary", "glossary"},
    {"exit|quit|q|bye", "down", "`exit` leaves `ctl shell`. This command stops the cluster."},
    {"repl|console|interactive", "shell"},
    {"version|v", "--version"},
    {"help|command|usage|man|?|h|menu", "help"},
};

bool is_in_group(std::string_view word, std::string_view group) {
  while (word.starts_with('-')) word.remove_prefix(1);
  return is_one_of(word, group) || (word.size() > 2 && word.ends_with('s') &&
                                    is_one_of(word.substr(0, word.size() - 1), group));
}

std::optional<Advice> apply_phrase(const Phrase& phrase, CommandWords words) {
  const std::vector<std::string_view> groups = split(phrase.typed, ' ');
  // Otherwise a record's value or a topic's name could be taken for the command.
  const auto has_first_word = [&](std::string_view group) { return is_in_group(words[0], group); };
  if (std::ranges::none_of(groups, has_first_word)) return std::nullopt;
  for (const std::string_view group : groups) {
    const auto found = std::ranges::find_if(
        words, [&](const std::string& word) { return is_in_group(word, group); });
    if (found == words.end()) return std::nullopt;
    words.erase(found);
  }
  Advice advice{words_of(phrase.meant), phrase.remark};
  if (!phrase.drops_other_words)
    advice.command.insert(advice.command.end(), words.begin(), words.end());
  return advice;
}

// The words that follow `first` in the name of a command. With "", the first words of all names.
std::vector<std::string> command_words_after(const std::string& first) {
  std::vector<std::string> found;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (command.use == Command::Use::kInternal) continue;
      const CommandWords name = words_of(command.words);
      if (first.empty()) found.push_back(name[0]);
      if (name.size() > 1 && name[0] == lower_case(first)) found.push_back(name[1]);
    }
  }
  return found;
}

void add_meanings(const CommandWords& words, std::vector<Advice>& meanings) {
  // In `topic lst` the second word is a typing error, and not a topic. The parser says so.
  if (words.size() > 1 && !words[1].starts_with('-') && command_at_start(words) == nullptr &&
      closest(words[1], command_words_after(words[0]))) {
    return;
  }
  // In `topic create`, the word `topic` alone means nothing.
  const Command* const typed = command_at_start(words);
  const bool has_two_words = typed != nullptr && words_of(typed->words).size() > 1;
  for (const Phrase& phrase : kPhrases) {
    if (has_two_words && words_of(phrase.typed).size() == 1) continue;
    if (const std::optional<Advice> advice = apply_phrase(phrase, words))
      meanings.push_back(*advice);
  }
  if (words.size() < 2) return;
  // `broker kill 1`, `broker 1 kill`, `stop load`
  for (std::size_t i = 1; i < std::min<std::size_t>(words.size(), 3); ++i) {
    CommandWords moved = words;
    const auto word = moved.begin() + static_cast<std::ptrdiff_t>(i);
    std::rotate(moved.begin(), word, word + 1);
    const bool is_about_a_thing = is_in_group(words[0], "broker|node|cluster|topic|kafka");
    const Command* const command = command_at_start(moved);
    if (command != nullptr && (is_about_a_thing || words_of(command->words).size() > 1)) {
      meanings.insert(meanings.begin(), {moved});
    }
  }
}

// The word of a phrase that `typed` is probably a typing error for.
std::optional<std::string> closest_phrase_word(const std::string& typed) {
  constexpr std::size_t kCorrectedLettersMin = 5;  // A shorter word is close to too many others.
  if (typed.size() < kCorrectedLettersMin) return std::nullopt;
  std::vector<std::string> known;
  for (const Phrase& phrase : kPhrases) {
    for (const std::string_view group : split(phrase.typed, ' ')) {
      for (const std::string_view word : split(group, '|')) known.emplace_back(word);
    }
  }
  return closest(typed, known);
}

// `create-topic`, `topic_list`, `topic:list`
CommandWords with_first_word_split(const CommandWords& words) {
  std::string first = words[0];
  std::ranges::replace_if(
      first, [](char mark) { return mark == '-' || mark == '_' || mark == ':'; }, ' ');
  CommandWords parts = words_of(first);
  if (parts.size() != 2) return {};
  parts.insert(parts.end(), words.begin() + 1, words.end());
  return parts;
}

}  // namespace

std::vector<Advice> meanings_of(const CommandWords& words,
                                const std::vector<std::string>& other_words) {
  std::vector<Advice> meanings;
  const auto add = [&](const CommandWords& reading) {
    if (reading.empty()) return;
    if (command_at_start(reading) != nullptr) meanings.push_back({reading});
    add_meanings(reading, meanings);
  };
  add_meanings(words, meanings);
  if (starts_a_command(words[0])) return meanings;

  // `who is the leader of orders`, `how do I create a topic`, `kafka topics --list`
  const auto start = std::ranges::find_if_not(words, [](const std::string& word) {
    return is_one_of(word,
                     "who|which|what|how|is|are|the|a|an|do|i|to|can|want|show|me|my|open|kafka");
  });
  if (start != words.begin()) {
    add({start, words.end()});
  }
  add(with_first_word_split(words));
  std::vector<std::string> firsts = command_words_after("");
  firsts.insert(firsts.end(), other_words.begin(), other_words.end());
  // The parser corrects the spelling of a command itself.
  if (!meanings.empty() || words.size() == 1 || closest(words[0], firsts)) return meanings;
  if (const std::optional<std::string> corrected = closest_phrase_word(words[0])) {
    CommandWords respelled = words;
    respelled[0] = *corrected;
    add(respelled);
  }
  return meanings;
}

const Command* command_at_start(const CommandWords& words) {
  if (words.empty()) return nullptr;
  const std::string one = lower_case(words[0]);
  const std::string two = words.size() > 1 ? one + " " + lower_case(words[1]) : one;
  const Command* found = nullptr;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (command.use == Command::Use::kInternal) continue;
      if (command.words == two) return &command;
      if (command.words == one) found = &command;
    }
  }
  return found;
}

bool is_one_of(std::string_view word, std::string_view choices) {
  return std::ranges::count(split(choices, '|'), lower_case(word)) > 0;
}

CommandWords words_of(std::string_view line) {
  CommandWords words;
  for (const std::string_view word : split(line, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

}  // namespace brokerlab::lab
