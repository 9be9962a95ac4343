#pragma once

#include <string>
#include <vector>

#include <weft/isa.hpp>

namespace weft::test {

// Targets for the kernels that extensions change: each instruction set of this machine without any,
// and with each of these that it has, such as "neon_dotprod".
std::vector<std::string> cpu_names_with(const std::vector<cpu::Extension>& extensions);

}  // namespace weft::test
