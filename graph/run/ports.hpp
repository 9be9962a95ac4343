#pragma once

#include <weft/session.hpp>

#include "compute/host_memory.hpp"
#include "graph/model_state.hpp"
#include "graph/plan/request.hpp"

namespace weft {

// A session's inputs and outputs: checks each run's bindings, and owns the memory of unbound
// outputs.
class Ports {
 public:
  // The first request is for row-major host tensors of the declared shapes.
  explicit Ports(const ModelState& model);

  // Reads the bindings into `request`; throws on a name or a type that the model does not have.
  void read(Bindings inputs, Bindings outputs);
  const Request& request() const { return request_; }

  // Finds the inputs' addresses.
  void locate_inputs();
  // Then the others, given the plan's outputs; throws on memory that cannot hold them.
  void locate_outputs(const std::vector<TensorInfo>& outputs);
  // For when that comes after the caller's bindings have gone.
  void copy_output_bindings();
  std::span<const Buffer> addresses() const { return addresses_; }
  std::span<const Buffer> inputs() const { return addresses().first(input_count_); }
  std::span<const Buffer> outputs() const { return addresses().subspan(input_count_); }

  // Inputs that overlap an output are read from a copy, which this makes when the run starts.
  bool needs_staging() const { return needs_staging_; }
  void stage_inputs();

  // As `Session::output`.
  TensorView output(std::string_view name) const;

 private:
  struct Slot {
    std::string_view name;
    const char* role;
    TensorInfo info;                   // Of the latest run.
    const Binding* binding = nullptr;  // Valid from `read` until the slot is located.
    std::optional<Binding> copied_binding = {};
    bool on_device = false;
    HostMemory memory = {};   // An unbound output, or an input's copy.
    HostMemory retired = {};  // An outgrown output, which an input may still point into.
    const std::byte* staged_from = nullptr;
  };

  void assign(std::span<Slot> slots, Bindings bindings, std::string_view role);
  void read_input(std::size_t index);
  Buffer checked_address(const Slot& slot) const;
  bool overlap(std::size_t a, std::size_t b) const;
  void separate_ports();

  const ModelState& model_;
  std::size_t input_count_;
  std::vector<Slot> slots_;  // The inputs, then the outputs; so too `addresses_`.
  std::vector<Buffer> addresses_;
  Request request_;
  bool needs_staging_ = false;
};

}  // namespace weft
