// Pooling in any layout. Each work-item takes one output position of WIDTH channels, from type T to
// type OUT.

enum { MAX, AVERAGE, L2 };

typedef struct {
  long in_stride;
  long out_stride;
  int input;
  int output;
  int size;
  int stride;
  int dilation;
  int before;
  int after;
  int unused;
} Axis;

typedef struct {
  Axis axes[3];  // Depth, height, width.
  long in_batch, in_channel;
  long out_batch, out_channel;
  int channels;
  uint channel_groups;
  int channels_last;  // Whether neighbouring work-items take channels, or else columns.
  int kind;
  int count_padding;
  uint items;
} Pooling;

#ifdef GIVES_CODES
// For `QuantizedAveragePool`. A float factor follows for each count.
typedef struct {
  Rounding rounding;
  int zero_point;
} Mean;
#else
typedef int Mean;
#endif

// The part of a window that lies inside the input.
typedef struct {
  long offset;
  long step;
  int taps;
  int counted;
} Span;

int taps_below(int limit, int start, Axis axis) {
  const int room = max(limit - start, 0);
  return min(axis.size, axis.dilation == 1 ? room : (room + axis.dilation - 1) / axis.dilation);
}

Span span_at(int position, Axis axis, int count_padding) {
  const int start = position * axis.stride - axis.before;
  const int first = taps_below(0, start, axis);
  const int taps = taps_below(axis.input, start, axis) - first;
  const Span span = {(start + (long)first * axis.dilation) * axis.in_stride,
                     axis.dilation * axis.in_stride, taps,
                     count_padding ? taps_below(axis.input + axis.after, start, axis) : taps};
  return span;
}

// Splits the next digit off a mixed-radix number.
uint take(uint* number, uint radix) {
  if (radix == 1) return 0;
  const uint digit = *number % radix;
  *number /= radix;
  return digit;
}

__kernel void pool(TENSOR(const T, in), TENSOR(OUT, out), TENSOR(const Mean, mean), const Pooling p) {
  uint rest = get_global_id(0);
  if (rest >= p.items) return;
  OPEN(in);
  OPEN(out);
  uint group = take(&rest, p.channels_last ? p.channel_groups : 1);
  Span spans[3];
#pragma unroll
  for (int axis = 2; axis >= 0; --axis) {
    const int position = take(&rest, p.axes[axis].output);
    spans[axis] = span_at(position, p.axes[axis], p.count_padding);
    in += spans[axis].offset;
    out += position * p.axes[axis].out_stride;
  }
  group += take(&rest, p.channels_last ? 1 : p.channel_groups);
  const int channel = group * WIDTH;
  const int count = min(p.channels - channel, WIDTH);
  in += rest * p.in_batch + channel * p.in_channel;
  out += rest * p.out_batch + channel * p.out_channel;

  Lanes folded = p.kind == MAX ? -INFINITY : 0;
  for (int z = 0; z < spans[0].taps; ++z) {
    for (int y = 0; y < spans[1].taps; ++y) {
      const __global T* tap = in + z * spans[0].step + y * spans[1].step;
      for (int x = 0; x < spans[2].taps; ++x, tap += spans[2].step) {
        const Lanes value = PASTE(load_, T)(tap, p.in_channel, count);
        if (p.kind == MAX) {
          folded = isnan(value) ? value : AT_LEAST(folded, value);
        } else {
          folded += p.kind == L2 ? value * value : value;
        }
      }
    }
  }
#ifdef GIVES_CODES
  folded -= (float)(spans[0].taps * spans[1].taps * spans[2].taps * mean->zero_point);
  const __global float* factors = (const __global float*)(mean + 1);
  folded *= factors[spans[0].counted * spans[1].counted * spans[2].counted];
  folded = CODES_OF(folded, mean->rounding);
#else
  if (p.kind != MAX) {
    folded *= 1 / fmax((float)spans[0].counted * spans[1].counted * spans[2].counted, 1);
  }
#endif
  PASTE(store_, OUT)(out, p.out_channel, count, p.kind == L2 ? sqrt(folded) : folded);
}
