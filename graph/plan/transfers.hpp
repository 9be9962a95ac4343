// Transfers between the host and the device, as functions of one input and one output.
#pragma once

#include "graph/plan/shared_memory.hpp"

namespace weft {

class Upload final : public IFunction {
 public:
  explicit Upload(std::size_t bytes) : bytes_(bytes) {}
  void run(const Invocation& call) override {
    call.queue->write(call.outputs[0], call.inputs[0].as<void>(), bytes_);
  }

 private:
  std::size_t bytes_;
};

class Download final : public IFunction {
 public:
  explicit Download(std::size_t bytes) : bytes_(bytes) {}
  void run(const Invocation& call) override {
    call.queue->read(call.inputs[0], call.outputs[0].as<void>(), bytes_);
  }

 private:
  std::size_t bytes_;
};

class Publish final : public IFunction {
 public:
  explicit Publish(SharedMemory& memory) : memory_(memory) {}
  void run(const Invocation& call) override { memory_.publish(*call.queue); }

 private:
  SharedMemory& memory_;
};

}  // namespace weft
