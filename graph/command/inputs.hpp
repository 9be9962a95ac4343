// What the command line says about a model's inputs.
#pragma once

#include <weft/import.hpp>

#include "graph/command/options.hpp"

namespace weft::command {

// The inputs' shapes, and their files as examples. Throws if one has no file and `all` must.
ImportOptions read_inputs(const Options& options, const ImportedModel& model, bool all);

// The input's file, or else seeded values.
Tensor values_of(const Port& input, const ImportOptions& import);

}  // namespace weft::command
