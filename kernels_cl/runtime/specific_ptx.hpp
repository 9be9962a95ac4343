// NVIDIA's compiler for OpenCL C targets a family of GPUs, and refuses instructions that only one
// generation has. But its binaries are PTX text, which the driver takes for a specific target too.
#pragma once

#include <string>
#include <string_view>

namespace weft::opencl {

// A program's source hides such an instruction behind this comment.
inline constexpr std::string_view kSpecificMark = "//specific ";

// The binary with those instructions, for "sm_90a" in place of "sm_90". Empty if it is not PTX.
inline std::string with_specific_instructions(std::string binary) {
  constexpr std::string_view kTarget = "\n.target sm_";
  const std::size_t target = binary.find(kTarget);
  if (target == std::string::npos) return {};
  const std::size_t end = binary.find_first_not_of("0123456789", target + kTarget.size());
  if (end == std::string::npos) return {};
  if (binary[end] != 'a') binary.insert(end, "a");
  for (std::size_t at = 0; (at = binary.find(kSpecificMark, at)) != std::string::npos;) {
    binary.erase(at, kSpecificMark.size());
  }
  return binary;
}

// Nor can OpenCL C bound a kernel's registers. With this comment and a digit, a program of one
// kernel that has a fixed group asks that a compute unit can hold so many groups.
inline constexpr std::string_view kResidenceMark = "//resident ";

// The binary with that bound. Empty if it is not such PTX.
inline std::string with_residence(std::string binary) {
  const std::size_t mark = binary.find(kResidenceMark);
  const std::size_t group = binary.find("\n.reqntid ");
  if (mark == std::string::npos || group == std::string::npos) return {};
  return binary.insert(group, "\n.minnctapersm " + binary.substr(mark + kResidenceMark.size(), 1));
}

}  // namespace weft::opencl
