// Fills a finding's chain. It follows the causes that the actors recorded. Where an actor could not
// know a cause, it takes the obstacles of that time. Where neither leads further, it says so, and
// never guesses.
#pragma once
#include "lab/explain/why/finding.h"
#include "lab/explain/why/obstacles.h"

namespace brokerlab::lab {

// Adds the event and its causes. Null stands for an event that must have happened, and that the
// journals lack. If the event concerns several brokers, only the causes that concern `focus` are
// followed.
void trace(const Evidence& evidence, Finding& finding, const JournalEntry* effect,
           BrokerId focus = kNoBroker);
void trace(const Evidence& evidence, Finding& finding, const Obstacles& obstacles);
// For obstacles of the present. It traces them, and gives them as reasons too.
void blame(const Evidence& evidence, Finding& finding, const Obstacles& obstacles);

// It does so for the swap that has given that broker another broker's log folder, if there has been
// one.
void blame_swap(const Evidence& evidence, Finding& finding, BrokerId broker);

// The event that ended a broker's registration or, in KRaft mode, its time as a usable broker. Null
// if there has been none, or the journals do not say.
[[nodiscard]] const JournalEntry* end_of_registration(const Evidence& evidence, BrokerId broker,
                                                      std::optional<EventId> before = std::nullopt);

// Says that the journals end too soon if they do so after `needed_from`, and otherwise that claim.
void note_missing_cause(const Evidence& evidence, Finding& finding,
                        const Claim& otherwise = claim::CauseUnknown{}, Instant needed_from = {});
// For a node that fell silent at about that event, although the lab did nothing to it.
void note_unexplained_silence(const Evidence& evidence, Finding& finding, BrokerId broker,
                              const JournalEntry& effect);

// The rest are for KRaft mode, and are defined in kraft_causes.cpp.

void trace_kraft_causes(const Evidence& evidence, Finding& finding, const JournalEntry& effect);
void trace_departures_from_elr(const Evidence& evidence, Finding& finding,
                               const JournalEntry& loss_of_leader,
                               std::optional<EventId> before = std::nullopt);
[[nodiscard]] const JournalEntry* end_of_service(const Evidence& evidence, BrokerId broker,
                                                 std::optional<EventId> before);
// The votes that were granted or refused to the winner before it won.
[[nodiscard]] std::vector<const JournalEntry*> votes_of(const Evidence& evidence,
                                                        const JournalEntry& election);

}  // namespace brokerlab::lab
