#pragma once
#include "shm/descriptor.h"

namespace brokerlab::io {
using brokerlab::Descriptor;
}
