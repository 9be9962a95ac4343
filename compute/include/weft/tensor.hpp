#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <weft/tensor_info.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Host memory that someone else owns, seen as a tensor. Inputs are never written through it.
struct TensorView {
  void* data = nullptr;  ///< The element whose indices are all zero.
  TensorInfo info;       ///< Its type, shape and strides.

  /// Nothing.
  TensorView() = default;
  /// Any memory, with any strides.
  TensorView(const void* data, TensorInfo info)
      : data(const_cast<void*>(data)), info(std::move(info)) {}
  /// A dense row-major array.
  template <class T>
  TensorView(const T* data, const Shape& shape) : TensorView(data, {kDataTypeOf<T>, shape}) {}

  /// The elements in memory order. Throws unless the view is dense and holds `T`.
  template <class T>
  std::span<T> elements() const {
    check_elements(kDataTypeOf<std::remove_const_t<T>>);
    return {static_cast<T*>(data), static_cast<std::size_t>(info.count())};
  }

 private:
  void check_elements(DataType type) const;
};

/// Keeps the memory of a `Tensor` alive.
class IStorage {
 public:
  /// Frees the memory.
  virtual ~IStorage() = default;
  /// Says that `bytes` will not be read soon. A mapped file gives those pages back.
  virtual void release_pages(std::span<const std::byte> /*bytes*/) const {}
};

/// A tensor in host memory that keeps its data alive. Copies share the data.
class Tensor : public TensorView {
 public:
  /// No tensor; `data` is null.
  Tensor() = default;
  /// Zeroed memory, dense, in the axis order of `info`.
  explicit Tensor(const TensorInfo& info);
  /// A view of memory that `storage` keeps alive.
  Tensor(TensorView view, std::shared_ptr<const IStorage> storage)
      : TensorView(std::move(view)), storage_(std::move(storage)) {}
  /// A row-major copy of `values`. Throws unless they fill `shape`.
  template <class T>
  Tensor(const Shape& shape, const std::vector<T>& values)
      : Tensor({kDataTypeOf<T>, shape}, std::as_bytes(std::span(values))) {}

  /// A row-major copy of any view.
  static Tensor copy_of(const TensorView& view);

  /// What keeps the data alive.
  const std::shared_ptr<const IStorage>& storage() const { return storage_; }
  /// Says that the data will not be read soon. It stays valid.
  void release_pages() const;

 private:
  Tensor(const TensorInfo& info, std::span<const std::byte> bytes);

  std::shared_ptr<const IStorage> storage_;
};

/// The real value of every element, in row-major order. Quantised codes are dequantised.
std::vector<double> to_reals(const TensorView& view);

/// The inverse of `to_reals`. Integers round to nearest, ties to even, and saturate; NaN becomes
/// the zero point.
void store_reals(std::span<const double> reals, const TensorView& view);

/// max|result - expected| / max|expected|. Equal infinities and two NaNs count as no difference;
/// any other non-finite value, or another shape, makes it infinite.
double relative_error(const TensorView& result, const TensorView& expected);

}  // namespace weft
#pragma GCC visibility pop
