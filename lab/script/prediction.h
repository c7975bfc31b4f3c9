// Reads a prediction as a person types it: "Two.", "broker 2" and "2" are the same answer.
#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

inline constexpr std::size_t kChoicesMax = 6;

// What kind of answer a question wants.
struct AnswerForm {
  enum class Kind {
    kDiscussion,  // The question is not marked.
    kYesOrNo,
    kTrueOrFalse,
    kChoice,
    kNumber,
    kNode,      // One broker or controller, or none.
    kNodeSet,   // Several, in any order.
    kNodeList,  // Several, whose order matters.
    kText,
  };
  Kind kind = Kind::kDiscussion;
  std::string hint;                  // Such as "yes or no" or "a broker id, or none".
  std::vector<std::string> choices;  // For kChoice.

  // These three come from the cluster: see possible_answers.h.
  std::set<std::int64_t> ids;     // The nodes that can be named. If it is empty, any can.
  std::vector<std::int64_t> all;  // What "all of them" means: a count or some ids. It may be empty.
  bool may_be_negative = false;
};

[[nodiscard]] std::string choice_letter(std::size_t index);  // "a" for the first choice.

// The standard spelling of the answer: "2", "1,3", "none", "yes", "true", or a choice's letter.
// Nothing if `typed` is no answer of this form, as "not 2" or "banana" is for a broker id.
[[nodiscard]] std::optional<std::string> understand(const AnswerForm& form, std::string_view typed);
// For what `understand` has refused: a sentence that says so.
[[nodiscard]] std::string why_not_understood(AnswerForm form, std::string_view typed);

}  // namespace brokerlab::lab
