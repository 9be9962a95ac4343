#pragma once

#include <weft/isa.hpp>

#include "compute/detection/selection.hpp"

namespace weft::cpu {

// Makes the CPU's function for each kind of detection plan.
struct DetectionEngines {
  Isa isa;

  std::unique_ptr<IFunction> operator()(const detection::Grid& grid) const;
  std::unique_ptr<IFunction> operator()(const detection::DecodePlan& plan) const;
  std::unique_ptr<IFunction> operator()(const detection::TopKPlan& plan) const;
  std::unique_ptr<IFunction> operator()(const detection::SuppressionPlan& plan) const;
};

}  // namespace weft::cpu
