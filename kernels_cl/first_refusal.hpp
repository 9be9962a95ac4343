#pragma once

#include <initializer_list>
#include <string>

namespace weft::opencl {

// Empty if all are.
inline std::string first_refusal(std::initializer_list<std::string> refusals) {
  for (const std::string& refusal : refusals) {
    if (!refusal.empty()) return refusal;
  }
  return {};
}

}  // namespace weft::opencl
