#include "kernels_cl/runtime/drivers.hpp"

#include <array>
#include <csignal>

#include "compute/threads/start.hpp"

namespace weft::opencl {
namespace {

// Puts back the signal handlers and this thread's signal stack. A driver that is built on LLVM,
// such as PoCL, replaces fifteen handlers as it loads, among them SIGINT's, SIGTERM's and
// SIGSEGV's.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers() {
    for (int number = 1; number < kSignals; ++number) sigaction(number, nullptr, &found_[number]);
    sigaltstack(nullptr, &stack_);
  }
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;
  ~KeptSignalHandlers() {
    for (int number = 1; number < kSignals; ++number) {
      struct sigaction now{};
      sigaction(number, nullptr, &now);
      if (now.sa_handler != found_[number].sa_handler) sigaction(number, &found_[number], nullptr);
    }
    sigaltstack(&stack_, nullptr);
  }

 private:
  static constexpr int kSignals = 32;  // A driver may need a real-time signal of its own.

  std::array<struct sigaction, kSignals> found_{};
  stack_t stack_{};
};

// A platform that fails to list its devices has none to offer, and does not hide the others.
std::vector<cl::Device> ask_platforms() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

}  // namespace

std::vector<cl::Device> all_devices() {
  [[maybe_unused]] static const std::size_t kLoadedOnce = starting_threads([] {
    const KeptSignalHandlers handlers;
    return ask_platforms().size();
  });
  return ask_platforms();
}

}  // namespace weft::opencl
