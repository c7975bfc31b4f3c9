// This header has moved.
#pragma once
#include "brokerd/zookeeper/znodes.h"
