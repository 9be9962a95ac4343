#include "kernels_cl/runtime/program_cache.hpp"

#include "compute/message.hpp"

namespace weft::opencl {

cl::Program ProgramCache::get(const std::string& source, const std::string& options) {
  std::unique_lock lookup(mutex_);
  Entry& entry = entries_[options + source];
  lookup.unlock();

  const std::scoped_lock building(entry.building);
  if (entry.program() == nullptr) entry.program = build(source, options);
  return entry.program;
}

cl::Program ProgramCache::build(const std::string& source, const std::string& options) const {
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, source, false, &status);
  check(status, "create a program");
  status = program.build(std::vector{device_}, options.c_str());
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail("an OpenCL program does not build on {}:\n{}", device_.getInfo<CL_DEVICE_NAME>(),
         program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  }
  check(status, "build a program");
  return program;
}

}  // namespace weft::opencl
