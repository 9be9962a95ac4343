#pragma once

#include "kernels_cl/dense/form.hpp"

namespace weft::opencl::dense {

// Whether the form may run. One that rests on an extension or on inline PTX must first have given
// the plain form's answer for a small layer of the same types, on this device and driver.
bool passes_trial(const Form& form, const Device& device);

// The same for a tile on matrix units.
bool passes_trial(const Problem& problem, const MmaTile& tile, const Device& device);

}  // namespace weft::opencl::dense
