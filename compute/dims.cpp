#include <weft/dims.hpp>

#include "compute/message.hpp"

namespace weft {

Dims Dims::filled(int rank, std::int64_t value) {
  Dims result;
  for (int axis = 0; axis < rank; ++axis) result.push_back(value);
  return result;
}

void Dims::push_back(std::int64_t value) {
  if (rank_ == kMaxRank) fail("a tensor has at most {} axes; this one has more", kMaxRank);
  values_[rank_++] = value;
}

std::string to_string(const Dims& dims) {
  std::string text;
  for (const std::int64_t value : dims) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "[" + text + "]";
}

}  // namespace weft
