// What a coordinator posts on the board about its groups.
#pragma once
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/metadata/broker_view.h"

namespace brokerlab {

// If there are too many groups, those with members come first.
void add_groups_to_view(const GroupCoordinator& coordinator, BrokerView& view);

}  // namespace brokerlab
