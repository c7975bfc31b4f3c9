// For code that must think about every kind of event. A reader is a class that has either an
// `on(const Kind&)` for a kind, or names that kind in its list `PassedOver`:
//
//   struct Counter {
//     using PassedOver = event::Kinds<event::LabUp, event::LabDown, ...>;
//     void on(const event::LeaderElected& election) { ... }
//   };
//
// Code that looks for just one or two kinds uses `is` and `as` of EventDetails instead.
#pragma once
#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/group.h"
#include "brokerd/events/quorum.h"
#include "brokerd/events/registry.h"
#include "brokerd/events/replica.h"
#include "brokerd/events/transaction.h"

namespace brokerlab::event {

template <class Reader, class Kind>
concept Handles = requires(Reader& reader, const Kind& kind) { reader.on(kind); };

// It handles the kind or passes over it, and does not claim to do both.
template <class Reader, class Kind>
concept DealsWith = Handles<Reader, Kind> != Reader::PassedOver::template kContains<Kind>;

template <class Kind, class Reader>
void give_if_handled(Reader& reader, const EventDetails* what) {
  static_assert(DealsWith<Reader, Kind>,
                "Give this reader an `on` for this kind of event, or name the kind in its "
                "`PassedOver`, but not both.");
  if constexpr (Handles<Reader, Kind>) {
    if (const auto kind = what != nullptr ? what->as<Kind>() : Kind{}) reader.on(*kind);
  }
}

template <class Reader, class... Each>
void give_kinds(Kinds<Each...> /*all*/, Reader& reader, const EventDetails* what) {
  (give_if_handled<Each>(reader, what), ...);
}

// Calls the reader's `on` for this event. It does nothing if the reader passes over the kind, or if
// the kind is unknown, as it can be in a journal of another release.
void give_to(auto& reader, const EventDetails& what) { give_kinds(AllKinds{}, reader, &what); }

// Calls each `on` of the reader once, with default facts. This is for a reader that makes a table.
void give_each_kind_to(auto& reader) { give_kinds(AllKinds{}, reader, nullptr); }

}  // namespace brokerlab::event
