#pragma once

#include <functional>
#include <memory>
#include <string>

#include <weft/tensor.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// A tensor that is known before any run, with the packed forms that kernels have made of it. Every
/// plan and session of a model shares these. Safe to use from several threads.
class Constant {
 public:
  /// A constant that holds `tensor`.
  explicit Constant(const Tensor& tensor);
  /// A constant that `recipe` computes whenever it is needed, so that only its packed forms stay
  /// in memory.
  Constant(TensorInfo info, std::function<Tensor()> recipe);
  /// Drops the packed forms.
  ~Constant();

  /// Its type, shape and strides.
  const TensorInfo& info() const { return info_; }
  /// Its values. Holding the result keeps them in memory.
  Tensor load() const;
  /// The total size of the packed forms.
  std::size_t packed_bytes() const;
  /// Frees the packed forms that nothing else holds.
  void drop_unused_forms() const;

  /// The form called `format`, which `pack` makes on the first request. The name must cover all
  /// that the result depends on, `Packed` included. `Packed` has a `bytes()` member.
  template <class Packed>
  std::shared_ptr<const Packed> packed(const std::string& format,
                                       const std::function<Packed(const Tensor&)>& pack) const {
    return std::static_pointer_cast<const Packed>(find_or_pack(format, [&](const Tensor& tensor) {
      const auto result = std::make_shared<const Packed>(pack(tensor));
      return Form{result, result->bytes()};
    }));
  }

 private:
  struct Form {
    std::shared_ptr<const void> object;
    std::size_t bytes;
  };
  struct Cache;

  std::shared_ptr<const void> find_or_pack(const std::string& format,
                                           const std::function<Form(const Tensor&)>& pack) const;

  TensorInfo info_;
  std::function<Tensor()> recipe_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace weft
#pragma GCC visibility pop
