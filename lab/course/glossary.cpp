#include "lab/course/glossary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/context.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kTermLine = "## ";
constexpr std::string_view kOtherNamesLine = "- Also: ";
constexpr std::string_view kLessonLine = "- Lesson: `";

std::vector<GlossaryEntry> parse_glossary(std::string_view page) {
  std::vector<GlossaryEntry> entries;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with(kTermLine)) {
      entries.push_back({.term = std::string(line.substr(kTermLine.size()))});
      continue;
    }
    if (entries.empty() || line.empty()) continue;
    GlossaryEntry& entry = entries.back();
    if (line.starts_with(kOtherNamesLine)) {
      for (const std::string_view name : split(line.substr(kOtherNamesLine.size()), ','))
        entry.other_names.emplace_back(trim(name));
    } else if (line.starts_with(kLessonLine)) {
      entry.lesson = split(line, '`')[1];
    } else {
      if (!entry.meaning.empty()) entry.meaning += ' ';
      entry.meaning += line;
    }
  }
  return entries;
}

// "High-Water Mark?" becomes "highwatermark".
std::string glossary_key(std::string_view term) {
  std::string key = lower_case(term);
  std::erase_if(key, [](char letter) {
    return std::string_view(" -_.?").find(letter) != std::string_view::npos;
  });
  return key;
}

const GlossaryEntry* entry_with_key(const std::string& key) {
  const auto has_key = [&](const std::string& name) { return glossary_key(name) == key; };
  for (const GlossaryEntry& entry : glossary()) {
    if (has_key(entry.term) || std::ranges::any_of(entry.other_names, has_key)) return &entry;
  }
  return nullptr;
}

Json glossary_entry_json(const GlossaryEntry& entry) {
  return Json::object({{"term", entry.term},
                       {"also", entry.other_names},
                       {"meaning", entry.meaning},
                       {"lesson", entry.lesson}});
}

Output list_glossary() {
  std::vector<std::string> terms;
  std::vector<Json> entries;
  for (const GlossaryEntry& entry : glossary()) {
    terms.push_back(entry.term);
    entries.push_back(glossary_entry_json(entry));
  }
  return {wrap(join(terms, ", ")) + "\n\nTo read about one, type for example: ctl glossary leader",
          Json::array(entries)};
}

// "preferred leader" for "preferred" or "pref". The middle of a word has another meaning.
bool has_word_that_begins(const std::string& term, const std::string& key) {
  for (std::size_t at = 0; key.size() > 2 && at < term.size(); ++at) {
    const bool begins_word = at == 0 || glossary_key(term.substr(at - 1, 1)).empty();
    if (begins_word && glossary_key(term.substr(at)).starts_with(key)) return true;
  }
  return false;
}

[[noreturn]] void refuse_unknown_term(const std::string& wanted) {
  const std::string key = glossary_key(wanted);
  std::set<const GlossaryEntry*> parts;  // "topic" and "partition" for "topic partition".
  for (const std::string_view word : split(wanted, ' ')) parts.insert(find_in_glossary(word));
  std::vector<std::string> names;
  std::vector<std::string> related;
  for (const GlossaryEntry& entry : glossary()) {
    names.push_back(entry.term);
    names.insert(names.end(), entry.other_names.begin(), entry.other_names.end());
    if (parts.contains(&entry) || has_word_that_begins(entry.term, key))
      related.push_back(in_quotes(entry.term));
  }
  // One word may be the beginning of a term. Several words more likely hold a typing error.
  std::string hint = did_you_mean(wanted, names);
  if (!related.empty() && (hint.empty() || wanted.find(' ') == std::string::npos))
    hint = fmt::format(" Did you mean {}?", listed(related, "or"));
  throw BadUsage(fmt::format("The glossary has no entry for {}.{}\nTo list its words: ctl glossary",
                             in_quotes(wanted), hint));
}

Output run_glossary(Context& context, const Arguments& arguments) {
  if (!arguments.has("TERM")) return list_glossary();
  const std::string wanted = join(arguments.all("TERM"), " ");
  const GlossaryEntry* const entry = find_in_glossary(wanted);
  if (entry == nullptr) refuse_unknown_term(wanted);
  return {fmt::format("{}\n  {}\n\nThe lesson that explains it: ctl course start {}",
                      context.console.styled(Style::kStrong, entry->term),
                      wrap(entry->meaning, 2, kLineWidth - 2), entry->lesson),
          glossary_entry_json(*entry)};
}

}  // namespace

std::string GlossaryEntry::definition() const {
  const std::size_t end = meaning.find(". ");
  return end == std::string::npos ? meaning : meaning.substr(0, end + 1);
}

const std::vector<GlossaryEntry>& glossary() {
  static const std::vector<GlossaryEntry> entries = parse_glossary(glossary_page());
  return entries;
}

const GlossaryEntry* find_in_glossary(std::string_view term) {
  // "acks=all" is found under "acks".
  const std::string key = glossary_key(term.substr(0, term.find('=')));
  for (const std::string_view ending : {"", "s", "es", "d", "ed", "ing"}) {
    if (!key.ends_with(ending)) continue;
    if (const auto* entry = entry_with_key(key.substr(0, key.size() - ending.size()))) return entry;
  }
  return nullptr;
}

Command glossary_command() {
  return {
      .words = "glossary",
      .summary = "Explain a word, such as ISR or high watermark",
      .example = "glossary high watermark",
      .use = Command::Use::kLooks,
      .traits = kOnlyPrints,
      .parameters = {{"TERM", text_type("TERM"), "Without it, all words are listed", Count::kAny}},
      .run = run_glossary};
}

}  // namespace brokerlab::lab
