// This header has moved.
#pragma once
#include "brokerd/zookeeper/registration.h"

namespace brokerlab {
using zookeeper::connection_timeout;
}
