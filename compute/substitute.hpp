#pragma once

#include <memory>
#include <string>
#include <utility>

#include <weft/function.hpp>

namespace weft {

// What a selection makes if the kernel that it named turns out not to work on the device. It tells
// the plan which one runs instead.
class Substitute final : public IFunction {
 public:
  Substitute(std::string kernel, std::unique_ptr<IFunction> function)
      : kernel_(std::move(kernel)), function_(std::move(function)) {}

  const std::string& kernel() const { return kernel_; }

  std::size_t scratch_bytes(int threads) const override {
    return function_->scratch_bytes(threads);
  }
  void run(const Invocation& call) override { function_->run(call); }

 private:
  std::string kernel_;
  std::unique_ptr<IFunction> function_;
};

}  // namespace weft
