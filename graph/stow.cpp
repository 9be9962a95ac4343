#include "graph/stow.hpp"

#include <bit>
#include <functional>
#include <type_traits>
#include <utility>

namespace weft {
namespace {

// These serve both directions. The bindings stop compiling when a record gains a member.
void transfer_members(auto& archive, TensorInfo& info) {
  auto& [type, shape, strides, quantization] = info;
  archive.all(type, shape, strides, quantization);
}

void transfer_members(auto& archive, Operand& value) {
  archive.all(static_cast<TensorInfo&>(value), value.constant, value.packed);
}

void transfer_members(auto& archive, GraphHints& hints) {
  auto& [target, convolution, precision] = hints;
  archive.all(target, convolution, precision);
}

void transfer_members(auto& archive, NodeRecord& record) {
  auto& [node, inputs, outputs, guid, names, operators, hints, own_target, note, layer_type] =
      record;
  archive.all(node, inputs, outputs, guid, names, operators, hints, own_target, note, layer_type);
}

void transfer_members(auto& archive, PlanStep& step) {
  auto& [kind, nodes, operators, target, kernel, note, outputs, sources, operations, scratch] =
      step;
  archive.all(kind, nodes, operators, target, kernel, note, outputs, sources, operations, scratch);
}

template <class T>
concept Integer = std::is_integral_v<T> || std::is_enum_v<T>;

// A number takes seven bits a byte, the lowest first. The eighth says that more follow.
constexpr int kBitsPerByte = 7;
constexpr std::uint64_t kMore = 1 << kBitsPerByte;

class Writer {
 public:
  void all(auto&... members) { (write(members), ...); }

  template <class Lookup = std::identity>
  void write_list(auto&& list, Lookup lookup = {}) {
    number(std::ranges::size(list));
    for (auto& item : list) write(lookup(item));
  }

  std::shared_ptr<const Stowage> result() const { return stowage_; }

 private:
  void number(std::uint64_t value) {
    for (; value >= kMore; value >>= kBitsPerByte) stowage_->bytes.push_back(value | kMore);
    stowage_->bytes.push_back(value);
  }

  template <class T>
  void set_aside(T& handle, std::vector<T>& handles) {
    number(handle ? 1 : 0);
    if (handle) handles.push_back(std::move(handle));
  }

  template <class T>
  void write(T& value) {
    if constexpr (Integer<T>) {
      number(static_cast<std::uint64_t>(value));
    } else {
      transfer_members(*this, value);
    }
  }
  template <class T>
  void write(std::vector<T>& list) {
    write_list(list);
  }
  void write(double& value) { number(std::bit_cast<std::uint64_t>(value)); }
  void write(Dims& dims) { write_list(dims); }
  void write(std::string& text) {
    number(text.size());
    for (const char letter : text) stowage_->bytes.push_back(letter);
  }
  void write(std::optional<TargetHint>& target) {
    number(target ? 1 : 0);
    if (target) write(*target);
  }
  void write(std::shared_ptr<const INode>& node) { set_aside(node, stowage_->nodes); }
  void write(std::shared_ptr<const Constant>& constant) {
    set_aside(constant, stowage_->constants);
  }
  void write(Quantization& quantization) { set_aside(quantization, stowage_->quantizations); }

  std::shared_ptr<Stowage> stowage_ = std::make_shared<Stowage>();
};

// It fills records that are empty.
class Reader {
 public:
  explicit Reader(const Stowage& stowage)
      : byte_(stowage.bytes.begin()),
        node_(stowage.nodes.begin()),
        constant_(stowage.constants.begin()),
        quantization_(stowage.quantizations.begin()) {}

  void all(auto&... members) { (read(members), ...); }

  // New items are made of `blank`.
  template <class List>
  void append_to(List& list, const auto&... blank) {
    const std::size_t count = number();
    list.reserve(list.size() + count);
    for (std::size_t i = 0; i < count; ++i) {
      typename List::value_type item{blank...};
      read(item);
      list.push_back(std::move(item));
    }
  }

 private:
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += kBitsPerByte) {
      const std::uint64_t byte = *byte_++;
      value |= (byte % kMore) << shift;
      if (byte < kMore) return value;
    }
  }

  void take(auto& handle, auto& next) {
    if (number() != 0) handle = *next++;
  }

  template <class T>
  void read(T& value) {
    if constexpr (Integer<T>) {
      value = static_cast<T>(number());
    } else {
      transfer_members(*this, value);
    }
  }
  template <class T>
  void read(std::vector<T>& list) {
    append_to(list);
  }
  void read(double& value) { value = std::bit_cast<double>(number()); }
  void read(Dims& dims) {
    for (std::uint64_t left = number(); left > 0; --left) {
      dims.push_back(static_cast<std::int64_t>(number()));
    }
  }
  void read(std::string& text) {
    text.resize(number());
    for (char& letter : text) letter = static_cast<char>(*byte_++);
  }
  void read(std::optional<TargetHint>& target) {
    if (number() != 0) read(target.emplace());
  }
  void read(std::shared_ptr<const INode>& node) { take(node, node_); }
  void read(std::shared_ptr<const Constant>& constant) { take(constant, constant_); }
  void read(Quantization& quantization) { take(quantization, quantization_); }

  decltype(Stowage::bytes)::const_iterator byte_;
  decltype(Stowage::nodes)::const_iterator node_;
  decltype(Stowage::constants)::const_iterator constant_;
  decltype(Stowage::quantizations)::const_iterator quantization_;
};

// Numbers values anew, in the order in which they are named.
class Renumbering {
 public:
  explicit Renumbering(std::size_t values) : numbers_(values, kUnnamed) {}

  void operator()(ValueId& id) {
    if (numbers_[id] == kUnnamed) {
      numbers_[id] = static_cast<ValueId>(named_.size());
      named_.push_back(id);
    }
    id = numbers_[id];
  }
  // By new number, the old one.
  std::span<const ValueId> named() const { return named_; }

 private:
  static constexpr ValueId kUnnamed = -1;

  std::vector<ValueId> numbers_;
  std::vector<ValueId> named_;
};

}  // namespace

void stow(Network& network) {
  LargeVector<Operand> values = std::exchange(network.values, {});
  LargeVector<NodeRecord> nodes = std::exchange(network.nodes, {});
  Renumbering renumber(values.size());
  for (InputRecord& input : network.inputs) renumber(input.value);
  for (OutputRecord& output : network.outputs) renumber(output.value);
  network.values.reserve(renumber.named().size());
  for (const ValueId id : renumber.named()) network.add_value(std::move(values[id]));
  for (NodeRecord& record : nodes) {
    for (ValueId& id : record.inputs) renumber(id);
    for (ValueId& id : record.outputs) renumber(id);
  }
  network.inputs.shrink_to_fit();

  Writer writer;
  const auto value_of = [&](ValueId id) -> Operand& { return values[id]; };
  writer.write_list(renumber.named().subspan(network.values.size()), value_of);
  writer.write_list(nodes);
  network.stowed = writer.result();
}

Network unstowed(const Network& network) {
  Network copy = network;
  copy.stowed = nullptr;
  Reader reader(*network.stowed);
  reader.append_to(copy.values, TensorInfo{});
  reader.append_to(copy.nodes);
  return copy;
}

std::shared_ptr<const Stowage> stow_steps(LargeVector<PlanStep> steps) {
  Writer writer;
  writer.write_list(steps);
  return writer.result();
}

std::vector<PlanStep> unstowed_steps(const Stowage& stowage) {
  std::vector<PlanStep> steps;
  Reader(stowage).append_to(steps);
  return steps;
}

}  // namespace weft
