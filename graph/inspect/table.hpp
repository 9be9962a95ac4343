// Plans and profiles as text.
#pragma once

#include <string>
#include <vector>

#include <weft/plan.hpp>

namespace weft {

// Rows of cells in aligned columns. Control characters in a cell are shown as escapes.
std::string format_table(std::vector<std::vector<std::string>> rows);

// "1.5 MiB"
std::string format_bytes(std::size_t bytes);

// A step's outputs, each with its axis order unless that is row-major.
std::string format_outputs(const PlanStep& step);

}  // namespace weft
