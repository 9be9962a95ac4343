// The ways to run one layer.
#pragma once

#include <variant>
#include <vector>

#include "kernels_cl/dense/depthwise.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {

struct Layer {
  std::string name;               // The operator with its parameters and its first two operands.
  Signature signature;            // With the layouts that the kernels need.
  std::vector<Problem> problems;  // One for each method that it may use; the usual one first.
};

struct Form {
  std::shared_ptr<const Problem> problem;
  std::variant<Schedule, MmaSchedule, DepthwiseSchedule> schedule;
};

// The one that is estimated to be fastest.
Form default_form(const Problem& problem, const DeviceInfo& device);

// All that are worth timing, the default first. Each is within the limits of the device.
std::vector<Form> candidate_forms(const Layer& layer, const DeviceInfo& device);

// Bytes that differ between any two forms of a layer that run differently.
std::string id_of(const Form& form);

// For the plan: "staged gemm 128x64, byte dot, 3 splits".
std::string name_of(const Form& form);

// Null if the built kernel cannot have as many items in a group as the form needs.
std::unique_ptr<IFunction> make_product(const Form& form, const Operand& weights,
                                        const Device& device);

// The device without what it has beyond plain multiply-adds.
DeviceInfo plain(DeviceInfo device);

// What a record about forms depends on besides the device and its driver: the kernels' source, and
// all that a pose can change.
std::string circumstances(const DeviceInfo& device);

}  // namespace weft::opencl::dense
