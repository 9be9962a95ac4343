// The host's side of pool.cl.
#pragma once

#include <weft/opencl_kernel.hpp>
#include <weft/operators/pool.hpp>

namespace weft::opencl {

// Why the kernel cannot take these tensors; empty if it can.
std::string direct_pool_refusal(const Pool& pool, const Signature& signature);

// `program` ends in pool.cl. With a `mean` of that file, it must define GIVES_CODES.
std::unique_ptr<IFunction> direct_pool(const Pool& pool, const Signature& signature,
                                       const Device& device, Program program, Memory mean = {});

}  // namespace weft::opencl
