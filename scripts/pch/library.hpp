// The headers that most of the library's files include. Compiling them once nearly halves
// the time of each file. Files still include what they use.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <weft/operator.hpp>

#include "compute/message.hpp"
