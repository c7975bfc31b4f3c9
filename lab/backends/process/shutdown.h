// Stops a whole lab at once, whatever state its brokers are in. Ctrl-C does not cut this short.
#pragma once
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// Ends every process, and keeps the data. No controller gets to react.
void shut_down(Context& context);

// Ends every process and deletes the folder, also that of a damaged lab. Throws Refused if the
// folder holds something else.
void purge(Context& context);
// Empties the folder if a purge was cut short in it. The caller has the lab's lock.
void finish_purge(Context& context);

// With no broker alive: closes the sessions, lifts the faults and lets the clock run.
void clear_leftovers(Lab& lab, EventId cause);

}  // namespace brokerlab::lab
