// Turns pixels of the input into rows of narrow elements.
#pragma once

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/dense/tight_loops.hpp"

namespace weft::cpu::WEFT_ISA {

// `Narrow(centring)(inputs)` makes a vector of `Narrow::Element` from one of as many inputs, for
// `Narrow::kLanes` of them.
template <class Narrow, class T>
class Converter {
 public:
  static void convert(const Conversion<T>& job) {
    const Converter converter(job);
    if (job.channel_stride != 1) return converter.gather();
    if (job.pixel_stride == job.channels && job.entry == job.channels) {
      return converter.convert_run(job.from, job.pixels * job.channels, converter.to_);
    }
    for (std::int64_t pixel = 0; pixel < job.pixels; ++pixel) {
      converter.convert_run(job.from + pixel * job.pixel_stride, job.channels,
                            converter.to_ + pixel * job.entry);
      converter.fill_up(pixel);
    }
  }

 private:
  static constexpr int kLanes = Narrow::kLanes;
  using Element = typename Narrow::Element;
  using Inputs = Vector<T, kLanes>;

  WEFT_INLINE explicit Converter(const Conversion<T>& job)
      : job_(job), narrow_(job.centring), to_(static_cast<Element*>(job.to)) {}

  // The last vector overlaps the one before.
  WEFT_INLINE void convert_run(const T* from, std::int64_t count, Element* to) const {
    if (count < kLanes) return store_first(to, narrow_(load_first<Inputs>(from, count)), count);
    const std::int64_t last = count - kLanes;
#pragma GCC unroll 2
    for (std::int64_t at = 0; at < last; at += kLanes)
      store(to + at, narrow_(load<Inputs>(from + at)));
    store(to + last, narrow_(load<Inputs>(from + last)));
  }

  WEFT_INLINE void fill_up(std::int64_t pixel) const {
    store_first(to_ + pixel * job_.entry + job_.channels, Vector<Element, 8>{},
                job_.entry - job_.channels);
  }

  // From planes. Those of a colour image are interleaved in registers.
  WEFT_INLINE void gather() const {
    const bool is_image =
        job_.channels == 3 && job_.entry <= 4 && job_.pixel_stride == 1 && job_.pixels >= kLanes;
    if (is_image) return job_.entry == 3 ? interleave_image<3>() : interleave_image<4>();
    for (std::int64_t pixel = 0; pixel < job_.pixels; ++pixel) {
      for (std::int64_t channel = 0; channel < job_.channels; ++channel) {
        convert_run(job_.from + pixel * job_.pixel_stride + channel * job_.channel_stride, 1,
                    to_ + pixel * job_.entry + channel);
      }
      fill_up(pixel);
    }
  }

  template <int Entry>
  WEFT_INLINE void interleave_image() const {
    for (std::int64_t next = 0; next < job_.pixels; next += kLanes) {
      const std::int64_t pixel = smaller(next, job_.pixels - kLanes);
      Vector<Element, kLanes> planes[Entry] = {};
      unrolled<3>([&](int plane) WEFT_INLINE_LAMBDA {
        planes[plane] = narrow_(load<Inputs>(job_.from + plane * job_.channel_stride + pixel));
      });
      interleave(planes);
      unrolled<Entry>([&](int part) WEFT_INLINE_LAMBDA {
        store(to_ + pixel * Entry + part * kLanes, planes[part]);
      });
    }
  }

  Conversion<T> job_;
  Narrow narrow_;
  Element* to_;
};

}  // namespace weft::cpu::WEFT_ISA
