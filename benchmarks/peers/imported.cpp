#include "benchmarks/peers/builders.hpp"

namespace weft::peers {

Builders builders() {
  return {{"model", [](const Inputs& in, const Attributes& a) {
             const std::vector<Value> results = load_model(a.text("path"))(in);
             return Outputs(results.begin(), results.end());
           }}};
}

}  // namespace weft::peers
