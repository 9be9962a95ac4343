// What every program starts with.

// Arithmetic is fused only where a kernel says `fma` or `mad`, so that targets agree.
#pragma OPENCL FP_CONTRACT OFF

// The two kernel parameters that a `Buffer` fills. `OPEN(name)` then points `name` at the tensor's
// first element.
#define TENSOR(type, name) __global type *name, long name##_offset
#define OPEN(name) name += name##_offset / (long)sizeof(*name)

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)

// Two vectors as one. Write this for the literal, which Oclgrind needs replaced.
#ifndef JOIN
#define JOIN(type, low, high) (type)(low, high)
#endif

// Comparisons that keep NaN, unlike `fmax` and `fmin`. For scalars and vectors alike.
#define AT_LEAST(x, low) ((x) < (low) ? (low) : (x))
#define AT_MOST(x, top) ((x) > (top) ? (top) : (x))

ushort to_bfloat16(float value) {
  const uint bits = as_uint(value);
  return (isnan(value) ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}
