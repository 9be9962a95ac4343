#pragma once

#include <atomic>
#include <memory>

#include <weft/opencl_target.hpp>

namespace weft::test {

// What the calls that `opencl_calls` refuses return.
extern std::atomic<int> refusal_status;
// While it is not 0, every call returns it, as if the device were lost.
extern std::atomic<int> lost_status;
// While it is not 0, calls succeed, but it is the status of every event.
extern std::atomic<int> terminated_status;
// While it is not 0, `clBuildProgram` returns it.
extern std::atomic<int> build_status;
extern std::atomic<long> programs_built;

// Loads the drivers so that `is_in_driver` knows their threads. All tests here must use it first.
std::shared_ptr<const opencl::Device> watched_device();

}  // namespace weft::test
