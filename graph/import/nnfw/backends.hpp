// nnfw's names of backends and operators, as targets and placements.
#pragma once

#include <map>

#include <weft/import.hpp>

namespace weft::nnfw {

TargetHint target_of(const std::string& backend);

// Of a list with semicolons. Backends that Weft or this machine lacks are passed over.
TargetHint first_available(const std::string& backends);

// What the model's format calls one of TFLite's operators.
std::vector<std::string> names_in(const ImportedModel& model, const std::string& type);

// `backends` is by TFLite's operator.
void place_operators(Graph& graph, const ImportedModel& model,
                     const std::map<std::string, std::string>& backends);

}  // namespace weft::nnfw
