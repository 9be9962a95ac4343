// The targets that tests run on.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <weft/cpu_target.hpp>
#include <weft/opencl_target.hpp>

namespace weft::test {

// Each instruction set of this machine; then, in a build with OpenCL, "opencl" for the best device
// and "opencl_posing" for that device in another kind's forms: a CPU poses as a discrete GPU, and a
// GPU as a mobile one.
std::vector<std::string> target_names();

cpu::Device cpu_device(const std::string& name);

// Opened once. A machine without a device fails the test; it never skips.
std::shared_ptr<const opencl::Device> opencl_device(const std::string& name = "opencl");

}  // namespace weft::test
