#include <array>

#include <weft/hints.hpp>

namespace weft {

std::string to_string(TargetHint target) {
  static constexpr std::array kNames = {"auto", "cpu", "opencl", "reference"};
  return kNames.at(static_cast<std::size_t>(target));
}

}  // namespace weft
