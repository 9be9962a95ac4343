// Each prints its result to standard output, or throws.
#pragma once

#include "graph/command/options.hpp"

namespace weft::command {

void run(const Options& options);
void bench(const Options& options);
void inspect(const Options& options);
void verify(const Options& options);
void quantize(const Options& options);
void tune(const Options& options);
void devices();
void ops(const Options& options);

}  // namespace weft::command
