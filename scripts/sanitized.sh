# The one build that scripts/check_sanitizers and scripts/fuzz share. Source it after common.sh.
# shellcheck shell=bash

sanitized=build/sanitized

# Clang with ASan and UBSan, neither of which recovers. Chosen to build fast: -O1, only line tables,
# and only AVX2 beside the baseline, since all instruction sets share their algorithms.
configure_sanitized() {
  local flags=(
    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -gline-tables-only -fpch-instantiate-templates
    -Xclang -fno-pch-timestamp # Or ccache would miss after each checkout.
    # ASan finds what these would, at a fraction of their time to compile.
    '-fno-sanitize=null,object-size,vptr,function'
    # Unrolled kernels call their checks instead of inlining them.
    -mllvm=-asan-instrumentation-with-call-threshold=300
    '-fsanitize-coverage=inline-8bit-counters,pc-table'
    -fsanitize-coverage-ignorelist="$PWD/tests/fuzz/unguided.txt"
  )
  # shellcheck disable=SC2154 # It is set in common.sh.
  install_missing "${build_packages[@]}" clang-19 libclang-rt-19-dev llvm-19 lld libgtest-dev \
    pocl-opencl-icd
  CXX="ccache clang++-19" CXX_LD=lld configure $sanitized -Dwerror=true -Doptimization=1 \
    -Db_sanitize=address,undefined -Db_lundef=false -Dcpp_args="${flags[*]}" \
    -Disas=avx2 -Dopencl=enabled -Dimporters=enabled -Dtests=enabled -Dcommand=disabled \
    -Dexamples=disabled -Dbenchmarks=disabled
}

export WEFT_CACHE_DIR=
export UBSAN_OPTIONS=print_stacktrace=1
export ASAN_OPTIONS=detect_leaks=1:malloc_context_size=8:quarantine_size_mb=64
export LSAN_OPTIONS=suppressions=$PWD/tests/fuzz/driver_leaks.txt:print_suppressions=0
export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-19

fuzz_targets=(onnx tflite safetensors npy cache)
seeds=$sanitized/seeds

# Without address randomisation, which on recent kernels leaves the sanitizer no room.
run_sanitized() { setarch -R "$@"; }

# run_fuzzer TARGET OPTION...: findings are written to $sanitized/findings.
run_fuzzer() {
  local most_mb=128
  [[ $1 != cache ]] || most_mb=512 # PoCL takes 256 to hand over any program.
  mkdir -p $sanitized/findings
  run_sanitized $sanitized/tests/fuzz/fuzzer --target="$1" -max_len=16384 -timeout=60 \
    -malloc_limit_mb=$most_mb -rss_limit_mb=2048 -artifact_prefix="$sanitized/findings/$1-" "${@:2}"
}

# Adds to the models that tests/save leaves where WEFT_TEST_KEEP_MODELS says.
write_seeds() {
  "$(python_environment import)/python" tests/fuzz/seeds.py $seeds
}
