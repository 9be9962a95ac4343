#include <weft/nodes/indexing.hpp>
