#include <algorithm>
#include <array>

#include "compute/elements.hpp"
#include "compute/elementwise/evaluate.hpp"
#include "compute/elementwise/formulas.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// Each function's name, and how a call of it is shown: {0} and {1} are alpha and beta.
struct Spelling {
  const char* name;
  const char* parameters = "";
};

constexpr auto kSpellings = std::to_array<Spelling>({{"constant", "{0}"},
                                                     {"abs"},
                                                     {"neg"},
                                                     {"sqrt"},
                                                     {"exp"},
                                                     {"log"},
                                                     {"erf"},
                                                     {"relu"},
                                                     {"clamp", "{0} to {1}"},
                                                     {"leaky_relu", "slope {0}"},
                                                     {"elu", "alpha {0}"},
                                                     {"sigmoid"},
                                                     {"tanh"},
                                                     {"silu"},
                                                     {"gelu"},
                                                     {"hard_sigmoid", "slope {0}, offset {1}"},
                                                     {"hard_swish"},
                                                     {"softplus"},
                                                     {"floor"},
                                                     {"ceil"},
                                                     {"round"},
                                                     {"sign"},
                                                     {"sin"},
                                                     {"cos"},
                                                     {"tan"},
                                                     {"asin"},
                                                     {"acos"},
                                                     {"atan"},
                                                     {"sinh"},
                                                     {"cosh"},
                                                     {"asinh"},
                                                     {"acosh"},
                                                     {"atanh"},
                                                     {"add"},
                                                     {"sub"},
                                                     {"mul"},
                                                     {"div"},
                                                     {"minimum"},
                                                     {"maximum"},
                                                     {"pow"},
                                                     {"fmod"},
                                                     {"prelu"}});
static_assert(kSpellings.size() == kElementOpCount);

Description describe_step(const Elementwise::Step& step) {
  const auto index = static_cast<std::size_t>(step.op);
  if (index >= kSpellings.size()) return {"elementwise"};
  return {kSpellings[index].name, message(kSpellings[index].parameters, step.alpha, step.beta)};
}

}  // namespace

template <>
Description describe(const Elementwise& chain) {
  const auto is_function = [](const Elementwise::Step& step) { return arity(step.op) > 0; };
  const bool single = std::ranges::count_if(chain.steps, is_function) == 1;
  Description whole{"elementwise"};
  for (const Elementwise::Step& step : chain.steps) {
    const Description part = describe_step(step);
    if (single && is_function(step)) whole.type = part.type;
    const std::string& shown = single || !is_function(step) ? part.parameters : part.type;
    if (!shown.empty()) whole.parameters += (whole.parameters.empty() ? "" : ", ") + shown;
  }
  return whole;
}

template <>
std::vector<TensorInfo> infer(const Elementwise& chain, Operands inputs) {
  check_steps(chain);
  require_input_count(inputs, chain.inputs, chain.inputs);
  require_float(inputs[0], "input 0");
  Shape shape = inputs[0].shape;
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    require_type(inputs[i], message("input {}", i), {inputs[0].type});
    shape = broadcast_shapes(shape, inputs[i].shape);
  }
  return {{inputs[0].type, shape}};
}

template <>
void reference(const Elementwise& chain, Views inputs, Views outputs) {
  const Shape& shape = outputs[0].info.shape;
  std::vector<TensorView> spread;
  for (const TensorView& input : inputs) spread.push_back(broadcast_to(input, shape));
  std::vector<double> values;
  for_each_index(shape, [&](const Dims& index) {
    values.clear();
    for (const TensorView& input : spread) values.push_back(real_at(input, index));
    store_real(outputs[0], index, evaluate(chain, values));
  });
}

}  // namespace weft
