// Copies that go through local memory tile by tile, by copy_staged.cl. Their speed depends on
// neither alignment nor borders.
#pragma once

#include <weft/opencl_target.hpp>

#include "compute/copy/lines.hpp"

namespace weft::opencl {

// Whether the copy is large enough, and each input writes long runs of the output.
bool suits_staging(const CopyPlan& plan, const Signature& signature, const DeviceInfo& device);

std::unique_ptr<IFunction> make_staged_copy(const CopyPlan& plan, Operands inputs,
                                            const Device& device);

}  // namespace weft::opencl
