#include "kernels_cl/runtime/program_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"
#include "kernels_cl/runtime/specific_ptx.hpp"

namespace weft::opencl {
namespace {

std::string compiler_of(const cl::Device& device) {
  const cl::Platform platform(property<CL_DEVICE_PLATFORM>(device));
  return message("{}\n{}\n{}\n{}\n{}\n{}", property<CL_PLATFORM_NAME>(platform),
                 property<CL_PLATFORM_VERSION>(platform), property<CL_DEVICE_NAME>(device),
                 property<CL_DEVICE_VERSION>(device), property<CL_DRIVER_VERSION>(device),
                 property<CL_DEVICE_ADDRESS_BITS>(device));
}

// A context may have other devices, for which the program has no binary. Empty if there is none.
std::string binary_of(const cl::Program& program) {
  cl_int status = CL_SUCCESS;
  for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>(&status)) {
    if (status == CL_SUCCESS && !binary.empty()) return {binary.begin(), binary.end()};
  }
  return {};
}

// For reading, and for tools that check programs.
void dump_if_asked(const std::string& source) {
  const char* folder = std::getenv("WEFT_DUMP_PROGRAMS");
  if (folder == nullptr || *folder == '\0') return;
  std::ofstream(message("{}/{}.cl", folder, digest(source))) << source;
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, cl::Device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      compiler_(compiler_of(device_)),
      disk_(cache_folder("programs")) {}

cl::Program ProgramCache::get(const std::string& source, const std::string& options) {
  const std::shared_ptr<Entry> entry = entry_for(options + source);
  const std::scoped_lock building(entry->building);
  if (entry->program() == nullptr) entry->program = load_or_build(source, options);
  return entry->program;
}

// A program that is dropped lives on in its kernels.
std::shared_ptr<ProgramCache::Entry> ProgramCache::entry_for(const std::string& key) {
  constexpr std::size_t kMostPrograms = 512;  // A guess: a network has a few dozen.
  const std::scoped_lock lock(mutex_);
  auto found = entries_.find(key);
  if (found == entries_.end()) found = entries_.emplace(key, std::make_shared<Entry>()).first;
  found->second->last_use = ++uses_;
  if (entries_.size() > kMostPrograms) {
    entries_.erase(std::ranges::min_element(
        entries_, {}, [](const auto& entry) { return entry.second->last_use; }));
  }
  return found->second;
}

cl::Program ProgramCache::load_or_build(const std::string& source,
                                        const std::string& options) const {
  dump_if_asked(source);
  if (!disk_.is_open()) return build(source, options);
  const std::string key = message("{}\n{}\n{}", compiler_, options, source);
  cl::Program program = load(disk_.read(key), options);
  if (program() != nullptr) return program;
  program = build(source, options);
  disk_.write(key, binary_of(program));
  return program;
}

// Null if the driver does not take the binary.
cl::Program ProgramCache::load(const std::string& binary, const std::string& options) const {
  if (binary.empty()) return {};
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, {device_}, {{binary.begin(), binary.end()}}, nullptr, &status);
  if (status != CL_SUCCESS || program.build(std::vector{device_}, options.c_str()) != CL_SUCCESS) {
    return {};
  }
  return program;
}

cl::Program ProgramCache::build(const std::string& source, const std::string& options) const {
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, source, false, &status);
  check(status, "create a program");
  const DefaultFloatMode mode;  // For the compiler.
  status = program.build(std::vector{device_}, options.c_str());
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail("an OpenCL program does not build on {}:\n{}", property<CL_DEVICE_NAME>(device_),
         program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  }
  check(status, "build a program");
  if (source.find(kResidenceMark) != std::string::npos) {
    cl::Program bounded = load(with_residence(binary_of(program)), options);
    if (bounded() != nullptr) program = std::move(bounded);
  }
  if (source.find(kSpecificMark) == std::string::npos) return program;
  program = load(with_specific_instructions(binary_of(program)), options);
  require(program() != nullptr, "the driver takes no program for this generation of GPUs alone");
  return program;
}

}  // namespace weft::opencl
