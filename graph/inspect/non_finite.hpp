#pragma once

#include <cmath>

#include <weft/debug.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"

namespace weft {

// The sink behind `CompileOptions::stop_at_non_finite`.
inline void throw_on_non_finite(const DebugRecord& record) {
  if (!is_float(record.tensor.info.type)) return;
  for_each_index(record.tensor.info.shape, [&](const Dims& index) {
    const double value = real_at(record.tensor, index);
    require(std::isfinite(value), "node \"{}\" gave {} at {} of its output {}", record.layer_name,
            value, index, record.output_slot);
  });
}

}  // namespace weft
