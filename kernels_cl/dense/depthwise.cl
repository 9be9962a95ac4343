// Depthwise convolution or, with MAXIMUM, max pooling over two axes, for GPUs. An item computes
// WIDTH channels of PIXELS neighbouring outputs, and loads each input under them once per line of
// the window. The window is TAPS squared, and moves by STRIDE along a line. The weights are
// [tap][channel].

#define SPAN ((PIXELS - 1) * STRIDE + TAPS)

// `Depthwise` of depthwise.cpp. Strides are in the order pixel, line, image.
typedef struct {
  long x_start, bias_start, residual_start, y_start;
  Divisor vectors, pieces, lines;
  uint items, channels, width, input_width, input_height;
  uint left, top, line_stride, has_bias, alignment;
  int x[3], residual[3], y[3];
  float low, high;
} Depthwise;

typedef struct {
  const __global T *x, *weights, *bias, *residual;
  __global T* y;
} Tensors;

typedef WIDE(T) Stored;

// WORDS is an integer vector of the same size, which compilers move in one piece.
INLINE Stored load_stored(const __global T* at, bool aligned) {
  return aligned ? PASTE(as_, WIDE(T))(*(const __global WORDS*)at) : WIDE(vload)(0, at);
}

INLINE void store(__global T* at, Stored value, bool aligned) {
  if (aligned) {
    *(__global WORDS*)at = PASTE(as_, WORDS)(value);
  } else {
    WIDE(vstore)(value, 0, at);
  }
}

// What the results start from, which is also what padding holds.
#define NEUTRAL (Lanes)(MAXIMUM ? -INFINITY : 0)

INLINE void add_line(Lanes results[PIXELS], const __global T* x, int offset, uint first,
                     bool inside, const __global T* weights, const Depthwise* p, bool aligned) {
  Stored inputs[SPAN];
  UNROLLED(int i = 0; i < SPAN; ++i) {
    inputs[i] = MAXIMUM ? NARROW(NEUTRAL) : (Stored)0;
    if (inside & (first + i < p->input_width)) {
      inputs[i] = load_stored(x + (offset + i * p->x[0]), aligned);
    }
  }
  UNROLLED(int tap = 0; tap < TAPS; ++tap) {
    const Lanes weight = MAXIMUM ? 0 : WIDEN(load_stored(weights + tap * p->channels, true));
    UNROLLED(int i = 0; i < PIXELS; ++i) {
      const Lanes value = WIDEN(inputs[i * STRIDE + tap]);
#if MAXIMUM
      results[i] = isnan(value) ? value : AT_LEAST(results[i], value);
#else
      results[i] = fma(value, weight, results[i]);
#endif
    }
  }
}

INLINE void slide(const Tensors* at, const Depthwise* p, bool aligned) {
  uint image = get_global_id(0);
  const uint channel = take_digit(&image, p->vectors) * WIDTH;
  const uint line = take_digit(&image, p->lines);
  const uint pixel = take_digit(&image, p->pieces) * PIXELS;
#define OFFSET(strides, pixel, line) \
  (int)(channel + (pixel) * strides[0] + (line) * strides[1] + image * strides[2])

  const Lanes bias = !MAXIMUM && p->has_bias ? WIDEN(load_stored(at->bias + channel, aligned)) : 0;
  Lanes results[PIXELS];
  UNROLLED(int i = 0; i < PIXELS; ++i) results[i] = NEUTRAL;
  const uint first = pixel * STRIDE - p->left;
  UNROLLED(int tap = 0; tap < TAPS; ++tap) {
    const uint from = line * p->line_stride - p->top + tap;
    add_line(results, at->x, OFFSET(p->x, first, from), first, from < p->input_height,
             at->weights + (tap * TAPS * p->channels + channel), p, aligned);
  }
  UNROLLED(int i = 0; i < PIXELS; ++i) {
    if (pixel + i >= p->width) break;
    if (RESIDUAL) {
      results[i] +=
          WIDEN(load_stored(at->residual + OFFSET(p->residual, pixel + i, line), aligned));
    }
    if (!MAXIMUM) results[i] = finished(results[i] + bias, p->low, p->high);
    store(at->y + OFFSET(p->y, pixel + i, line), NARROW(results[i]), aligned);
  }
}

#if MAXIMUM
__kernel void depthwise(const Depthwise p, const __global T* x, __global T* y) {
  const __global T *weights = x, *bias = x;
#else
__kernel void depthwise(const Depthwise p, const __global T* x, __global T* y,
                        const __global T* weights, const __global T* bias RESIDUAL_PARAMETER) {
#endif
  if (get_global_id(0) >= p.items) return;
  const Tensors at = {x + p.x_start, weights, bias + p.bias_start,
                      RESIDUAL_OR(y) + p.residual_start, y + p.y_start};
  const size_t addresses = (size_t)at.x | (size_t)at.bias | (size_t)at.residual | (size_t)at.y;
  if ((addresses | p.alignment) % sizeof(Stored) == 0) {
    slide(&at, &p, true);
  } else {
    slide(&at, &p, false);
  }
}
