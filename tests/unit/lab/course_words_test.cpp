// No lesson uses a word of the glossary before the course has explained it. A lesson explains a
// word by saying the first sentence of its entry. The quizzes are checked in the same plays.
#include <cctype>
#include <map>
#include <set>

#include "brokerd/base/text.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/throwaway.h"
#include "lab/command/capturing_console.h"
#include "lab/course/glossary.h"
#include "lab/course/lessons.h"
#include "lab/script/modes.h"
#include "lab/script/playback.h"
#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

struct PlayedLesson {
  std::vector<std::string> prose;    // The lesson's own words.
  std::vector<std::string> printed;  // What its commands print, except for `up`.
  std::vector<std::string> answers;  // The true answer to each question.
};

class ProseCollector : public SilentView {
 public:
  using SilentView::SilentView;

  void show(const Cue& cue) override {
    using Kind = Cue::Kind;
    if (cue.kind == Kind::kCommand) is_after_up_ = first_word(cue.text) == "up";
    if (cue.kind == Kind::kResult && !is_after_up_) played_.printed.push_back(cue.text);
    if (cue.kind == Kind::kAnswer) played_.answers.push_back(cue.truth.value);
    if (cue.kind == Kind::kCommand || cue.kind == Kind::kResult || cue.kind == Kind::kRefusal ||
        cue.kind == Kind::kKafkaCommand)
      return;
    // A heading may name what is explained below it, so it is read after that text.
    if (cue.kind == Kind::kTitle) {
      title_ = cue.text;
    } else if (cue.kind == Kind::kSection || cue.kind == Kind::kRecapHeading) {
      paragraphs_.push_back(std::exchange(heading_, cue.text));
    } else {
      paragraphs_.push_back(cue.text);
      paragraphs_.insert(paragraphs_.end(), cue.form.choices.begin(), cue.form.choices.end());
    }
  }

  PlayedLesson finish() {
    paragraphs_.insert(paragraphs_.end(), {heading_, title_});
    played_.prose = std::move(paragraphs_);
    return std::move(played_);
  }

 private:
  std::vector<std::string> paragraphs_;
  PlayedLesson played_;
  bool is_after_up_ = false;
  std::string title_;
  std::string heading_;
};

const PlayedLesson& played_lesson(const Script& lesson, ClusterMode mode) {
  static std::map<std::pair<std::string, ClusterMode>, PlayedLesson> played;
  const auto [known, is_new] = played.try_emplace({lesson.name, mode});
  if (!is_new) return known->second;
  CapturingConsole console([] { return false; });
  ProseCollector view(console);
  const TemporaryFolder folder(view);
  Context context(std::make_shared<sim::Simulation>(1, folder.path()), view);
  context.seed = 1;
  context.mode = mode;
  context.timing = "fast";
  Player player(context, view);
  Playback playback(player, view, lesson);
  play_to_end(playback, view);
  if (playback.error()) std::rethrow_exception(playback.error());
  for (const Cue& cue : player.recap()) view.show(cue);
  return known->second = view.finish();
}

std::vector<std::string> sentences_in(std::string_view paragraph) {
  std::vector<std::string> sentences;
  std::size_t start = 0;
  for (std::size_t i = 0; i < paragraph.size(); ++i) {
    const bool is_last = i + 1 == paragraph.size();
    if (!is_last && !((paragraph[i] == '.' || paragraph[i] == '?') && paragraph[i + 1] == ' '))
      continue;
    sentences.emplace_back(trim(paragraph.substr(start, i + 1 - start)));
    start = i + 1;
  }
  return sentences;
}

// The name of a setting or a lesson, such as broker.rack or raft-election, is one word.
std::vector<std::string> words_in(const std::string& sentence) {
  std::string text = sentence;
  for (char& letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '.' && letter != '-' &&
        letter != '_')
      letter = ' ';
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

// The longest term wins, so "lag limit" is no use of "lag".
std::vector<const GlossaryEntry*> terms_in(const std::string& sentence) {
  constexpr std::size_t kTermWordsMax = 3;
  std::vector<std::string> words = words_in(sentence);
  std::vector<const GlossaryEntry*> terms;
  for (std::size_t first = 0; first < words.size(); ++first) {
    // `ctl run LESSON` is a command, and no explanation is needed to type it.
    if (words[first] == "ctl") break;
    if (first > 0 && words[first - 1] == "lesson" && words[first].find('-') != std::string::npos)
      continue;                                         // A lesson's name.
    if (words[first].starts_with("message")) continue;  // It is also a word of plain English.
    std::string phrase;
    const GlossaryEntry* longest = nullptr;
    std::size_t last_of_longest = first;
    for (std::size_t last = first; last < std::min(first + kTermWordsMax, words.size()); ++last) {
      phrase += words[last];
      if (const GlossaryEntry* const entry = find_in_glossary(phrase)) {
        longest = entry;
        last_of_longest = last;
      }
    }
    if (longest != nullptr) terms.push_back(longest);
    first = last_of_longest;
  }
  return terms;
}

// A student who reads the course from its beginning.
struct CourseReader {
  std::map<std::string, std::string> explained_in;  // The lesson, by term.
  std::string early_uses;

  void read(const std::string& lesson, const std::string& paragraph) {
    for (const std::string& sentence : sentences_in(paragraph)) {
      for (const GlossaryEntry& entry : glossary()) {
        if (entry.definition() == sentence) explained_in.emplace(entry.term, lesson);
      }
      for (const GlossaryEntry* const entry : terms_in(sentence)) {
        if (!explained_in.contains(entry->term))
          early_uses += fmt::format("{} uses '{}' in: {}\n", lesson, entry->term, sentence);
      }
    }
  }
};

// Without a mode, each lesson is played in its own usual mode, as `ctl course start` plays it.
CourseReader read_course(std::optional<ClusterMode> chosen) {
  CourseReader reader;
  for (const std::string& name : lesson_names()) {
    const Script lesson = load_script(name);
    const std::vector<ClusterMode> modes = modes_of(heading_of(lesson).value());
    const ClusterMode mode = chosen.value_or(modes.front());
    if (std::ranges::count(modes, mode) == 0) continue;
    for (const std::string& paragraph : played_lesson(lesson, mode).prose)
      reader.read(name, paragraph);
  }
  return reader;
}

}  // namespace

TEST_CASE("A word counts as explained only from its definition on", "[course]") {
  CourseReader reader;
  reader.read("first", find_in_glossary("Kafka")->definition());
  reader.read("early", "Two brokers fail. " + find_in_glossary("broker")->definition());
  reader.read("late", "Set broker.rack on each broker. Its leader epochs rise.");
  CHECK(reader.early_uses ==
        "early uses 'broker' in: Two brokers fail.\n"
        "late uses 'leader epoch' in: Its leader epochs rise.\n");
}

TEST_CASE("No lesson uses a word before the course has explained it", "[course]") {
  const std::optional<ClusterMode> chosen = GENERATE(as<std::optional<ClusterMode>>{}, std::nullopt,
                                                     ClusterMode::kZooKeeper, ClusterMode::kKraft);
  INFO("The mode is " << (chosen ? mode_name(*chosen) : "each lesson's own"));
  CHECK_THAT(read_course(chosen).early_uses, Catch::Matchers::Equals(""));
}

TEST_CASE("The first lessons explain the words that their commands print", "[course]") {
  const ClusterMode mode = ClusterMode::kZooKeeper;  // A beginner gets the default.
  CourseReader reader;
  for (const char* name : {"basics", "consumer-groups"}) {
    const PlayedLesson& lesson = played_lesson(load_script(name), mode);
    for (const std::string& paragraph : lesson.prose) reader.read(name, paragraph);
    for (const std::string& output : lesson.printed) reader.read(name, output);
  }
  CHECK_THAT(reader.early_uses, Catch::Matchers::Equals(""));
}

TEST_CASE("About half the claims of each quiz are true", "[course]") {
  const ClusterMode mode = GENERATE(ClusterMode::kZooKeeper, ClusterMode::kKraft);
  int quizzes = 0;
  for (const std::string& name : lesson_names()) {
    if (!name.starts_with("claims-")) continue;
    ++quizzes;
    const std::vector<std::string>& answers = played_lesson(load_script(name), mode).answers;
    const auto percent_true = 100 * std::ranges::count(answers, "true") / std::ssize(answers);
    CAPTURE(name, percent_true);
    CHECK((percent_true >= 40 && percent_true <= 60));
  }
  CHECK(quizzes >= 4);
}

TEST_CASE("The glossary names the lesson that explains each word", "[course]") {
  CourseReader reader = read_course(std::nullopt);
  REQUIRE(glossary().size() > 50);
  for (const GlossaryEntry& entry : glossary()) {
    INFO(entry.term);
    CHECK(reader.explained_in[entry.term] == entry.lesson);
    CHECK(find_in_glossary(entry.term) == &entry);
    for (const std::string& name : entry.other_names) CHECK(find_in_glossary(name) == &entry);
  }
}

}  // namespace brokerlab::lab
