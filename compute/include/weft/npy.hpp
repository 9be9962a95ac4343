#pragma once

#include <string>

#include <weft/tensor.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Reads a NumPy .npy file of floats, integers or booleans: format versions 1 to 3, either byte
/// order, C or Fortran order (which becomes strides), scalars too.
/// @throws Error naming the file and the fault, if it cannot be read or is not whole.
Tensor load_npy(const std::string& path);

/// Writes a .npy file, row-major. Quantised tensors are written as their codes, and bfloat16, which
/// NumPy lacks, as float32. An existing file is replaced only once the new one is complete.
/// @throws Error if the file cannot be written.
void save_npy(const std::string& path, const TensorView& tensor);

}  // namespace weft
#pragma GCC visibility pop
