// Correct kernels that Oclgrind 21.10 fails on with --uninitialized. To see whether a later version
// still does, give oclgrind-kernel a file of these lines:
//
//   faults.cl
//   KERNEL
//   1 1 1
//   1 1 1
//   <size=16 uint fill=1>
//   <size=16 uint fill=1>

// "Unsupported instruction: freeze", unless it is built with -cl-opt-disable.
__kernel void divides(__global uint* x, __global uint* y) { *y = x[0] / x[1] + x[0] % x[1]; }

// "Uninitialized value written", unless it is built with -cl-opt-disable.
__kernel void gathers(__global uint* x, __global uint4* y) { *y = (uint4)(x[2], x[0], x[3], 1); }

// A segmentation fault, with -cl-opt-disable.
__kernel void joins(__global uint2* x, __global uint4* y) { *y = (uint4)(x[1], x[0]); }

// "Undefined external function: llvm.experimental.noalias.scope.decl", with -cl-opt-disable.
typedef struct {
  uint of[4];
} Four;

static inline __attribute__((always_inline)) Four four_of(uint x) { return (Four){{x, x, x, x}}; }

__kernel void inlines(__global uint* x, __global uint* y) { *y = four_of(*x).of[3]; }

// "Uninitialized value written", with -cl-opt-disable, for any swizzle with lane 11.
__kernel void swizzles(__global uint* x, __global uint4* y) { *y = ((uint16)*x).s89ab; }
