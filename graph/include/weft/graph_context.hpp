#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <weft/cpu_target.hpp>
#include <weft/hints.hpp>
#include <weft/opencl_target.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The hardware that a `GraphContext` stands for.
struct ContextOptions {
  TargetHint target = TargetHint::DONT_CARE;  ///< For nodes that have no other hint.
  int threads = 0;                            ///< CPU threads; 0 means one per core in `cores`.
  std::vector<int> cores = {};                ///< Where workers may run; by default the big cores.
  std::shared_ptr<IThreadPool> thread_pool = {};  ///< Your own pool, in place of those two.
  std::optional<cpu::Isa> isa = {};               ///< The CPU kernels; by default the fastest.
  std::string device = {};  ///< An OpenCL device's index or part of its name; by default the best.
  std::shared_ptr<const opencl::Device> opencl_device = {};  ///< An open device, in place of that.
};

/// The threads and the devices that models run on. Copies share them, safely across threads.
class GraphContext {
 public:
  /// Starts the threads. The default OpenCL device is opened only when a node may need it.
  /// @throws Error on a core, an instruction set or a named device that is not available.
  explicit GraphContext(const ContextOptions& options = {});

  /// The target of nodes that have no other hint.
  TargetHint default_target() const;
  /// The CPU's threads.
  IThreadPool& thread_pool() const;
  /// The CPU.
  const cpu::Device& cpu_device() const;
  /// The OpenCL device, or null if there is none.
  const opencl::Device* opencl_device() const;
  /// The same, or null if it is itself the CPU. Where PoCL is the only driver, this loads none.
  const opencl::Device* opencl_accelerator() const;
  /// Why there is no OpenCL device; empty if there is one.
  const std::string& opencl_absence() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace weft
#pragma GCC visibility pop
