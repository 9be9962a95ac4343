#pragma once

#include <weft/opencl_kernel.hpp>

#include "compute/detection/selection.hpp"

namespace weft::opencl {

// Makes a device's function for each kind of detection plan.
struct DetectionEngines {
  const Device* device;

  std::unique_ptr<IFunction> operator()(const detection::Grid& grid) const;
  std::unique_ptr<IFunction> operator()(const detection::DecodePlan& plan) const;
  std::unique_ptr<IFunction> operator()(const detection::TopKPlan& plan) const;
  std::unique_ptr<IFunction> operator()(const detection::SuppressionPlan& plan) const;
};

// Adds what box_storage.cl needs.
Program with_storage_types(Program program);

}  // namespace weft::opencl
