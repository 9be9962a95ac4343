#include "tests/support/targets.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "compute/message.hpp"
#include "tests/support/extensions.hpp"

namespace weft::test {
namespace {

// Tests keep out of the user's cache of programs.
[[maybe_unused]] const int kCacheIsOff = setenv("WEFT_CACHE_DIR", "", 1);

opencl::DeviceInfo as_gpu(opencl::DeviceInfo info, bool as_discrete) {
  info.is_cpu = false;
  info.matrix_units = opencl::MatrixUnits::NONE;
  info.has_local_memory = as_discrete;
  info.shares_host_memory = !as_discrete;
  info.compute_units = as_discrete ? 64 : 4;
  info.max_work_group = std::min<std::size_t>(info.max_work_group, as_discrete ? 1024 : 128);
  info.local_bytes = std::min<std::size_t>(info.local_bytes, (as_discrete ? 48 : 32) << 10);
  return info;
}

// Besides the pose that every suite runs, there are five for a suite to ask for by name.
opencl::DeviceInfo pose_called(const std::string& name, opencl::DeviceInfo info) {
  if (name == "opencl_posing") return as_gpu(info, info.is_cpu);
  if (name == "opencl_mobile") return as_gpu(info, false);
  if (name == "opencl_one_unit" || name == "opencl_small_groups") {
    info = as_gpu(info, true);
    info.compute_units = 1;
    if (name == "opencl_small_groups") info.max_work_group = 16;
    return info;
  }
  if (name == "opencl_mma") {
    const opencl::MatrixUnits own = info.matrix_units;
    info = as_gpu(info, true);
    info.compute_units = 4;
    info.matrix_units = own == opencl::MatrixUnits::NONE ? opencl::MatrixUnits::EMULATED : own;
    info.splits_float32 = true;
    return info;
  }
  require(name == "opencl_avx2", "{} is not an OpenCL target", name);
  info.is_cpu = true;
  info.matrix_units = opencl::MatrixUnits::NONE;
  info.float_lanes = 8;
  info.compute_units = 16;
  return info;
}

std::shared_ptr<const opencl::Device> open_and_announce() {
  auto device = opencl::open_device();
  std::printf("OpenCL device: %s\n", device->info().name.c_str());
  return device;
}

}  // namespace

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const cpu::Isa isa : cpu::available_isas()) names.push_back(to_string(isa));
  if (WEFT_HAS_OPENCL) names.insert(names.end(), {"opencl", "opencl_posing"});
  return names;
}

std::vector<std::string> cpu_names_with(const std::vector<cpu::Extension>& extensions) {
  std::vector<std::string> names;
  for (const cpu::Isa isa : cpu::available_isas()) {
    names.push_back(to_string(isa));
    for (const cpu::Extension extension : extensions) {
      if (cpu::Device(isa).has(extension))
        names.push_back(message("{}_{}", to_string(isa), to_string(extension)));
    }
  }
  return names;
}

cpu::Device cpu_device(const std::string& name) {
  for (const cpu::Isa isa : cpu::available_isas()) {
    if (!name.starts_with(to_string(isa))) continue;
    cpu::Device device(isa);
    device.spare_adders = true;  // So that every processor tests the same kernels.
    std::erase_if(device.extensions,
                  [&](cpu::Extension one) { return !name.ends_with(to_string(one)); });
    return device;
  }
  fail("{} is not a CPU target", name);
}

std::shared_ptr<const opencl::Device> opencl_device(const std::string& name) {
  // Never destroyed: Oclgrind corrupts the heap if a program is released while the process exits.
  using Poses = std::map<std::string, std::shared_ptr<const opencl::Device>>;
  static Poses& poses = *new Poses{{"opencl", open_and_announce()}};
  if (!poses.contains(name)) {
    const opencl::Device& device = *poses.at("opencl");
    poses[name] = device.posing_as(pose_called(name, device.info()));
  }
  return poses[name];
}

}  // namespace weft::test
