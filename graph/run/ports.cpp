#include "graph/run/ports.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "compute/addressable.hpp"
#include "compute/elements.hpp"
#include "compute/footprint.hpp"
#include "compute/join.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

template <class Slots>
auto& slot_named(Slots slots, std::string_view name, std::string_view role) {
  for (auto& slot : slots) {
    if (slot.name == name) return slot;
  }
  std::vector<std::string> names;
  for (const auto& slot : slots) names.push_back(message("\"{}\"", slot.name));
  fail("the model has no {} \"{}\"; it has {}", role, name,
       names.empty() ? "none" : join(names, ", "));
}

bool repeats_elements(const TensorInfo& info) {
  for (int axis = 0; axis < info.rank(); ++axis) {
    if (info.shape[axis] > 1 && info.strides[axis] == 0) return true;
  }
  return false;
}

}  // namespace

Ports::Ports(const ModelState& model)
    : model_(model), input_count_(model.inputs.size()), request_(model.declared_request()) {
  for (const Port& input : model.inputs) slots_.push_back({input.name, "input", input.info});
  for (const OutputRecord& output : model.network.outputs) {
    slots_.push_back({output.name, "output", model.network.values[output.value]});
  }
  addresses_.resize(slots_.size());
}

void Ports::assign(std::span<Slot> slots, Bindings bindings, std::string_view role) {
  for (Slot& slot : slots) slot.binding = nullptr;
  for (const Binding& binding : bindings) {
    Slot& slot = slot_named(slots, binding.name, role);
    require(slot.binding == nullptr, "{} \"{}\" is given twice", slot.role, slot.name);
    require(binding.info.type == slot.info.type, "{} \"{}\" has type {}; expected {}", slot.role,
            slot.name, binding.info.type, slot.info.type);
    require(!binding.info.quantization || binding.info.quantization == slot.info.quantization,
            "{} \"{}\" has another quantisation than the model's, of scale {} and zero point {}",
            slot.role, slot.name, slot.info.quantization.scale(),
            slot.info.quantization.zero_point());
    require(binding.info.strides.rank() == binding.info.rank(),
            "{} \"{}\" has shape {}, but strides {}", slot.role, slot.name, binding.info.shape,
            binding.info.strides);
    if (binding.on_device && model_.context.opencl_device() == nullptr) {
      fail("{} \"{}\" is an OpenCL buffer, but {}", slot.role, slot.name,
           model_.context.opencl_absence());
    }
    slot.binding = &binding;
  }
}

void Ports::read_input(std::size_t index) {
  const Port& port = model_.inputs[index];
  Slot& slot = slots_[index];
  require(slot.binding != nullptr, "input \"{}\" is not given", port.name);
  const Binding& binding = *slot.binding;
  require(!binding.shapeless || binding.info.count() == port.info.count(),
          "input \"{}\" has {} elements; expected {}, or a view that says its shape", port.name,
          binding.info.count(), port.info);
  const TensorInfo& layout = binding.shapeless ? port.info : binding.info;
  Endpoint& endpoint = request_.inputs[index];
  endpoint.shape = slot.info.shape = layout.shape;
  endpoint.strides = slot.info.strides = layout.strides;
  endpoint.on_device = binding.on_device;
  if (!model_.network.inputs[index].shapes_the_plan) return;
  require(!binding.on_device && layout.shape == port.info.shape,
          "input \"{}\" shapes the plan; expected {} in host memory", port.name, port.info);
  copy_elements({checked_address(slot).as<void>(), slot.info}, {endpoint.values.data(), port.info});
}

void Ports::read(Bindings inputs, Bindings outputs) {
  assign(std::span(slots_).first(input_count_), inputs, "input");
  assign(std::span(slots_).subspan(input_count_), outputs, "output");
  for (std::size_t i = 0; i < input_count_; ++i) read_input(i);
  for (std::size_t i = 0; i < request_.outputs.size(); ++i) {
    const Binding* binding = slots_[input_count_ + i].binding;
    if (binding == nullptr || binding->shapeless) {
      request_.outputs[i] = {.any_shape = true};
      continue;
    }
    require(!repeats_elements(binding->info), "output \"{}\" has strides {}; expected none to be 0",
            binding->name, binding->info.strides);
    request_.outputs[i] = {binding->info.shape, binding->info.strides, binding->on_device};
  }
}

Buffer Ports::checked_address(const Slot& slot) const {
  const Binding& binding = *slot.binding;
  const Buffer buffer = binding.buffer;
  if (slot.info.count() == 0) return buffer;
  require(buffer.base != nullptr, "{} \"{}\" is a null pointer", slot.role, slot.name);
  require(!binding.shapeless || binding.info.count() >= slot.info.count(),
          "{} \"{}\" has room for {} elements; the result is {}", slot.role, slot.name,
          binding.info.count(), slot.info);
  const auto start = binding.on_device ? 0 : reinterpret_cast<std::uintptr_t>(buffer.base);
  require((start + buffer.offset) % size_of(slot.info.type) == 0,
          "{} \"{}\" is not aligned to the size of an {}", slot.role, slot.name, slot.info.type);
  if (binding.on_device) {
    const Range bytes = footprint(slot.info);
    const std::size_t size = model_.context.opencl_device()->bytes_of(buffer);
    require(
        buffer.offset + bytes.begin >= 0 && std::cmp_less_equal(buffer.offset + bytes.end, size),
        "{} \"{}\" spans bytes {} to {} of an OpenCL buffer that has {}", slot.role, slot.name,
        buffer.offset + bytes.begin, buffer.offset + bytes.end, size);
  }
  return buffer;
}

void Ports::locate_inputs() {
  for (std::size_t i = 0; i < input_count_; ++i) {
    slots_[i].on_device = slots_[i].binding->on_device;
    addresses_[i] = checked_address(slots_[i]);
  }
}

void Ports::locate_outputs(const std::vector<TensorInfo>& outputs) {
  for (std::size_t i = input_count_; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    slot.info = outputs[i - input_count_];
    slot.on_device = slot.binding != nullptr && slot.binding->on_device;
    if (slot.binding == nullptr && slot.info.bytes() > slot.memory.bytes()) {
      slot.retired = std::exchange(slot.memory, HostMemory(slot.info.bytes()));
    }
    addresses_[i] = slot.binding ? checked_address(slot) : Buffer{slot.memory.data()};
  }
  separate_ports();
}

void Ports::copy_output_bindings() {
  for (Slot& slot : std::span(slots_).subspan(input_count_)) {
    if (slot.binding != nullptr) slot.binding = &slot.copied_binding.emplace(*slot.binding);
  }
}

bool Ports::overlap(std::size_t a, std::size_t b) const {
  const bool on_device = slots_[a].on_device;
  if (on_device != slots_[b].on_device) return false;
  if (on_device && addresses_[a].base != addresses_[b].base) return false;
  const auto span_of = [&](std::size_t i) {
    const Range bytes = footprint(slots_[i].info);
    const auto start = reinterpret_cast<std::intptr_t>(addresses_[i].base) + addresses_[i].offset;
    return Range{start + bytes.begin, start + bytes.end};
  };
  const Range first = span_of(a);
  const Range second = span_of(b);
  return std::max(first.begin, second.begin) < std::min(first.end, second.end);
}

void Ports::separate_ports() {
  needs_staging_ = false;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    slot.staged_from = nullptr;
    for (std::size_t output = std::max(i + 1, input_count_); output < slots_.size(); ++output) {
      if (!overlap(i, output)) continue;
      // Outputs with gaps may interleave without sharing an element.
      const bool is_input = i < input_count_;
      if (!is_input && !slot.info.is_dense() && !slots_[output].info.is_dense()) continue;
      require(is_input && !slot.on_device, "{} \"{}\" overlaps output \"{}\"", slot.role, slot.name,
              slots_[output].name);
      const Range bytes = footprint(slot.info);
      if (std::cmp_greater(bytes.size(), slot.memory.bytes()))
        slot.memory = HostMemory(addressable(bytes.size()));
      slot.staged_from = addresses_[i].as<std::byte>() + bytes.begin;
      addresses_[i] = Buffer{slot.memory.data()} + -bytes.begin;
      needs_staging_ = true;
    }
  }
}

void Ports::stage_inputs() {
  for (const Slot& slot : slots_) {
    if (slot.staged_from == nullptr) continue;
    std::memcpy(slot.memory.data(), slot.staged_from, footprint(slot.info).size());
  }
}

TensorView Ports::output(std::string_view name) const {
  const std::span<const Slot> outputs = std::span(slots_).subspan(input_count_);
  const Slot& slot = slot_named(outputs, name, "output");
  const std::size_t index = &slot - outputs.data();
  TensorView view(slot.on_device ? nullptr : addresses_[input_count_ + index].as<void>(),
                  slot.info);
  if (const std::optional<int> count = model_.network.outputs[index].count) {
    const std::int64_t rows = *addresses_[input_count_ + *count].as<std::int32_t>();
    view.info.shape[0] = std::clamp<std::int64_t>(rows, 0, view.info.shape[0]);
  }
  return view;
}

}  // namespace weft
