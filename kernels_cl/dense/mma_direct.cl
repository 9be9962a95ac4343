// The matrix step for tiles whose weights are DIRECT: a warp loads its fragments from global memory
// one stage ahead, which spares local memory.

typedef struct {
  WeightFragment of[SLICES][PANELS][4];
} Held;

// For the stage from step `k` on. The weights are padded to whole stages; past them it is the last.
INLINE WeightFragment fragment_ahead(const Job* job, const Product* p, uint k, int slice, int i) {
  const uint panel = min(job->column / 32 + owned_panel(i / 4), p->panels - 1);
  const uint stage = min(k * (32 / WIDTH), p->panel_chunks - PANEL_CHUNKS);
  const __global uint4* chunks = job->weights + (panel * p->panel_chunks + stage);
  return weight_fragment(chunks + slice * 128 + i % 4 * 32, 0);
}

INLINE void hold(Held* held, const Job* job, const Product* p, uint k) {
  UNROLLED(int s = 0; s < SLICES; ++s) {
    UNROLLED(int i = 0; i < 4 * PANELS; ++i) {
      held->of[s][i / 4][i % 4] = fragment_ahead(job, p, k, s, i);
    }
  }
}

#if WARPGROUP && SPLIT_FLOATS

// Half of a warp's columns at a time. A fragment that has been split is replaced by that of the
// stage from step `next` on.
INLINE void multiply_held(Owned* sums, const __local Stage* stage, Held* held, const Job* job,
                          const Product* p, uint next) {
  UNROLLED(int m = 0; m < 2; ++m) {
    Pieces pieces;
    UNROLLED(int step = 0; step < 2 * SLICES; ++step) {
      const int slice = step / 2, i = 2 * m + step % 2;
      set_pieces(&pieces, step, held->of[slice][0][i]);
      held->of[slice][0][i] = fragment_ahead(job, p, next, slice, i);
    }
    Quad quads[OCTETS];
    UNROLLED(int o = 0; o < OCTETS; ++o) quads[o] = sums->of[o][0][m];
    multiply_pieces(quads, &pieces, stage->pixels[0], 0);
    UNROLLED(int o = 0; o < OCTETS; ++o) sums->of[o][0][m] = quads[o];
  }
}

#elif WARPGROUP

// Four warps multiply all of a stage's rows together, straight from local memory. Then they start
// to load the fragments of the stage from step `next` on.
INLINE void multiply_held(Owned* sums, const __local Stage* stage, Held* held, const Job* job,
                          const Product* p, uint next) {
  open_group_products();
  UNROLLED(int step = 0; step < 2 * SLICES; ++step) {
    UNROLLED(int m = 0; m < 2; ++m) {
      Quad quads[OCTETS];
      UNROLLED(int o = 0; o < OCTETS; ++o) quads[o] = sums->of[o][0][m];
      group_mma(held->of[step / 2][0][2 * m + step % 2], stage->pixels[0], 0, step, quads);
      UNROLLED(int o = 0; o < OCTETS; ++o) sums->of[o][0][m] = quads[o];
    }
  }
  close_group_products();
  wait_for_products();
  UNROLLED(int i = 0; i < 2 * OCTETS; ++i) {
    sums->of[i / 2][0][i % 2] = settled(sums->of[i / 2][0][i % 2]);
  }
  hold(held, job, p, next);
}

#else

// Each fragment is replaced by that of the stage from step `next` on, as soon as it has been used.
INLINE void multiply_held(Owned* sums, const __local Stage* stage, Held* held, const Job* job,
                          const Product* p, uint next) {
  UNROLLED(int s = 0; s < SLICES; ++s) {
    PixelFragment pixels[OCTETS];
    UNROLLED(int o = 0; o < OCTETS; ++o) {
      pixels[o] = pixel_fragment(&stage->pixels[s][owned_octet(o) * 32], swap_of(s), 0);
    }
    UNROLLED(int i = 0; i < 4 * PANELS; ++i) {
      UNROLLED(int o = 0; o < OCTETS; ++o) {
        Quad* quad = &sums->of[o][i / 4][i % 4 / 2];
        *quad = mma(held->of[s][i / 4][i % 4], pixels[o], i % 2, *quad);
      }
      held->of[s][i / 4][i % 4] = fragment_ahead(job, p, next, s, i);
    }
  }
}

#endif
