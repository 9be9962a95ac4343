// Builds only if the driver takes inline PTX for matrix units. It is never run.
__kernel void trial(__global float* out, uint word) {
  float sum = 0;
  __asm__ volatile("cp.async.commit_group;");
  __asm__ volatile(
      "{ .reg .f32 b, c, d;"
      "  mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
      "    {%0, b, c, d}, {%1, %1, %1, %1}, {%1, %1}, {%0, %0, %0, %0}; }"
      : "+f"(sum)
      : "r"(word));
  *out = sum;
}
