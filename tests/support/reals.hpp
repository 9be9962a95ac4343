#pragma once

#include <vector>

namespace weft::test {

// What `to_reals` gives.
using Reals = std::vector<double>;

}  // namespace weft::test
