#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

Builders::mapped_type one(const std::function<Value(const Value&, const Attributes&)>& build) {
  return [=](const Inputs& in, const Attributes& a) -> Outputs { return {build(in[0], a)}; };
}

BlockOrder order_of(const Attributes& a) {
  return a.text("order") == "DCR" ? BlockOrder::DCR : BlockOrder::CRD;
}

PadMode mode_of(const Attributes& a) {
  const std::map<std::string, PadMode> modes{{"constant", PadMode::CONSTANT},
                                             {"edge", PadMode::EDGE},
                                             {"reflect", PadMode::REFLECT},
                                             {"symmetric", PadMode::SYMMETRIC},
                                             {"wrap", PadMode::WRAP}};
  return modes.at(a.text("mode"));
}

}  // namespace

Builders builders() {
  using A = const Attributes&;
  using V = const Value&;
  return {
      {"depth_to_space",
       one([](V x, A a) { return depth_to_space(x, a.integer("block"), order_of(a)); })},
      {"space_to_depth",
       one([](V x, A a) { return space_to_depth(x, a.integer("block"), order_of(a)); })},
      {"batch_to_space",
       one([](V x, A a) { return batch_to_space(x, {a.dims("block"), a.dims("margins")}); })},
      {"space_to_batch",
       one([](V x, A a) { return space_to_batch(x, {a.dims("block"), a.dims("margins")}); })},
      {"crop", one([](V x, A a) {
         return crop(x, {a.dims("start"), a.dims("size"), a.dims("flip"), a.real("fill")});
       })},
      {"slice", one([](V x, A a) {
         return slice(x, {a.dims("start"), a.dims("stop"), a.dims("step"), a.dims("axes")});
       })},
      {"pad",
       one([](V x, A a) { return pad(x, {a.dims("before"), a.dims("after"), mode_of(a)}); })},
      {"transpose", one([](V x, A a) { return transpose(x, a.dims("order")); })},
      {"reshape", one([](V x, A a) { return reshape(x, a.dims("shape")); })},
      {"concat", [](const Inputs& in, A a) -> Outputs { return {concat(in, a.integer("axis"))}; }},
  };
}

}  // namespace weft::peers
