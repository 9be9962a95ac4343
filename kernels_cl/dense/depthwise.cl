// Depthwise convolution or, with MAXIMUM, max pooling over two axes, for GPUs. An item computes
// WIDTH channels of PIXELS neighbouring outputs, and loads each input under them once per line of
// the window. The window is TAPS squared, and moves by STRIDE along a line. A filter reads the GROUP
// channels of its own group, which lie within the vector. The weights are [tap][member][channel].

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
  const __global T *x, *residual;
  const __global WEIGHT* weights;
  const __global Bias* bias;
  __global RESULT* y;
  Coding coding;
} Tensors;

#if MAXIMUM
typedef Largest Result;
#define NEUTRAL largest_of(PADDING(0))
#define PADDING(coding) NARROW((Lanes)(-INFINITY))
#else
typedef Sums Result;
#define NEUTRAL 0
#define PADDING(coding) (Stored)padding_of(coding)
#endif

// Floats are read and written with what the kernel knows of their alignment.
#if MAXIMUM

INLINE Sums bias_at(const Tensors* at, const Depthwise* p, uint channel, bool aligned) { return 0; }

INLINE void finish(const Tensors* at, uint channel, int y, int residual, Largest largest, Sums bias,
                   bool aligned) {
  store(at->y + y, stored_of(largest), aligned);
}

#elif CODES

INLINE Terms load_tap(const __global WEIGHT* at) {
  return weight_terms(*(const __global WIDE(WEIGHT)*)at);
}

INLINE Sums bias_at(const Tensors* at, const Depthwise* p, uint channel, bool aligned) {
  return load_bias(at->coding, channel, at->bias + channel, p->has_bias, WIDTH);
}

INLINE void finish(const Tensors* at, uint channel, int y, int residual, Sums sums, Sums bias,
                   bool aligned) {
  store_sums(at->coding, channel, at->y + y, at->residual + residual, WIDTH, sums + bias);
}

#else

INLINE Terms load_tap(const __global WEIGHT* at) { return weight_terms(load_stored(at, true)); }

INLINE Sums bias_at(const Tensors* at, const Depthwise* p, uint channel, bool aligned) {
  return p->has_bias ? load_whole_bias(at->bias + channel, aligned) : 0;
}

INLINE void finish(const Tensors* at, uint channel, int y, int residual, Sums sums, Sums bias,
                   bool aligned) {
  if (RESIDUAL) sums += WIDEN(load_stored(at->residual + residual, aligned));
  store(at->y + y, NARROW(finished(at->coding, sums + bias)), aligned);
}

#endif

#if !MAXIMUM
// In each lane, that member of the lane's group.
INLINE Terms members_of(Terms x, int member) {
  TERM lanes[WIDTH], members[WIDTH];
  WIDE(vstore)(x, 0, lanes);
  UNROLLED(int i = 0; i < WIDTH; ++i) members[i] = lanes[i / GROUP * GROUP + member];
  return WIDE(vload)(0, members);
}
#endif

INLINE void add_line(Result results[PIXELS], const Tensors* at, int offset, uint first, bool inside,
                     const __global WEIGHT* weights, const Depthwise* p, bool aligned) {
  Stored inputs[SPAN];
  UNROLLED(int i = 0; i < SPAN; ++i) {
    WORDS words = PASTE(as_, WORDS)(PADDING(at->coding));  // Bytes would each take a register.
    if (inside & (first + i < p->input_width)) {
      words = PASTE(as_, WORDS)(load_stored(at->x + (offset + i * p->x[0]), aligned));
    }
    inputs[i] = PASTE(as_, WIDE(T))(words);
  }
  UNROLLED(int tap = 0; tap < TAPS; ++tap) {
#if MAXIMUM
    UNROLLED(int i = 0; i < PIXELS; ++i) {
      results[i] = larger(results[i], largest_of(inputs[i * STRIDE + tap]));
    }
#else
    UNROLLED(int member = 0; member < GROUP; ++member) {
      const Terms weight = load_tap(weights + (tap * GROUP + member) * p->channels);
      UNROLLED(int i = 0; i < PIXELS; ++i) {
        const Terms x = terms_of(at->coding, inputs[i * STRIDE + tap]);
        results[i] = multiply_add(members_of(x, member), weight, results[i]);
      }
    }
#endif
  }
}

INLINE void slide(const Tensors* at, const Depthwise* p, bool aligned) {
  uint image = get_global_id(0);
  const uint channel = take_digit(&image, p->vectors) * WIDTH;
  const uint line = take_digit(&image, p->lines);
  const uint pixel = take_digit(&image, p->pieces) * PIXELS;
#define OFFSET(strides, pixel, line) \
  (int)(channel + (pixel) * strides[0] + (line) * strides[1] + image * strides[2])

  const Sums bias = bias_at(at, p, channel, aligned);
  Result results[PIXELS];
  UNROLLED(int i = 0; i < PIXELS; ++i) results[i] = NEUTRAL;
  const uint first = pixel * STRIDE - p->left;
  // On an H100, these take up to twice as long if they are unrolled.
#if TAPS > 3 || GROUP * PIXELS * WIDTH > 100
#pragma unroll 1
#else
#pragma unroll
#endif
  for (int tap = 0; tap < TAPS; ++tap) {
    const uint from = line * p->line_stride - p->top + tap;
    add_line(results, at, OFFSET(p->x, first, from), first, from < p->input_height,
             at->weights + (tap * TAPS * GROUP * p->channels + channel), p, aligned);
  }
  UNROLLED(int i = 0; i < PIXELS; ++i) {
    if (pixel + i >= p->width) break;
    finish(at, channel, OFFSET(p->y, pixel + i, line), OFFSET(p->residual, pixel + i, line),
           results[i], bias, aligned);
  }
}

#if MAXIMUM
__kernel void depthwise(const Depthwise p, const __global T* x, __global T* y) {
  const __global T* weights = x;
  const __global Bias* bias = 0;
#else
__kernel void depthwise(const Depthwise p, const __global T* x, __global RESULT* y,
                        const __global WEIGHT* weights,
                        const __global Bias* bias RESIDUAL_PARAMETER CODING_PARAMETERS) {
#endif
  if (get_global_id(0) >= p.items) return;
  const Tensors at = {x + p.x_start, RESIDUAL_OR(y) + p.residual_start, weights,
                      bias + p.bias_start, y + p.y_start, OPEN_CODING(p.low, p.high)};
  const size_t addresses = (size_t)at.x | (size_t)at.residual | (size_t)at.y;
  if ((addresses | p.alignment) % sizeof(Stored) == 0 && (CODES || IS_ALIGNED(at.bias))) {
    slide(&at, &p, true);
  } else {
    slide(&at, &p, false);
  }
}
