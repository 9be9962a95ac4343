#pragma once

#include <weft/opencl_target.hpp>

#include "kernels_cl/dense/product.hpp"

namespace weft::opencl::dense {

// `select` for floats or, with a coding, for codes.
Selection select_product(const Conv& conv, const std::shared_ptr<const Coding>& coding,
                         Signature signature, const Device& device);
Selection select_product(const MatMul& matmul, const std::shared_ptr<const Coding>& coding,
                         Signature signature, const Device& device);

// The convolution by its usual method. Gives `signature` the layouts that the kernels need.
Problem settled_problem(const Conv& conv, Signature& signature);

}  // namespace weft::opencl::dense
