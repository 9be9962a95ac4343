# Shared with the benchmarks, and free of GoogleTest.
fixtures_lib = static_library(
  'fixtures',
  'fixtures/any_operator.cpp',
  'fixtures/layouts.cpp',
  'fixtures/random.cpp',
  include_directories: private_includes,
  build_by_default: false,
)
fixtures_dep = declare_dependency(
  include_directories: private_includes,
  link_with: fixtures_lib,
  dependencies: archive_dep,
)

subdir('fuzz')

gtest_dep = dependency('gtest', main: true, required: wanted['tests'])
if not gtest_dep.found()
  subdir_done()
endif

# Test code is not optimised: it takes far longer to compile than to run.
unoptimised = ['optimization=0']
support_lib = static_library(
  'test_support',
  'support/guarded_memory.cpp',
  'support/kernel_test.cpp',
  'support/targets.cpp',
  dependencies: [fixtures_dep, gtest_dep],
  override_options: ['optimization=1'],
)
support_dep = declare_dependency(
  link_with: support_lib,
  dependencies: [fixtures_dep, gtest_dep.partial_dependency(compile_args: true, includes: true, links: true, link_args: true)],
)

# Each folder lists its files in `test_sources`. All are compiled as one library, so that they share
# a precompiled header, and then linked as a program per folder.
suites = {}
all_sources = []
foreach suite : ['compute', 'faults', 'graph', 'import', 'oclgrind', 'save'] + families
  test_sources = []
  subdir(suite)
  if test_sources.length() > 0
    suites += {suite: test_sources}
    all_sources += test_sources
  endif
endforeach
suites_lib = static_library(
  'suites',
  all_sources,
  cpp_pch: meson.project_source_root() / 'scripts/pch/tests.hpp',
  dependencies: support_dep,
  override_options: unoptimised,
  build_by_default: false,
)
foreach suite, sources : suites
  program = executable(
    suite + '_tests',
    objects: suites_lib.extract_objects(sources),
    link_args: suite == 'faults' ? fault_link_args : [],
    dependencies: support_dep,
  )
  if suite != 'oclgrind'
    test(
      suite,
      program,
      args: '--gtest_brief=1',
      env: {'WEFT_CACHE_DIR': ''},
      priority: suite in ['dense', 'graph'] ? 1 : 0,  # The slowest start first.
      timeout: 600,
    )
  endif
  if suite == 'dense' and meson.is_cross_build() and host_machine.cpu_family() == 'aarch64'
    # Each processor must pick its own dot steps, and never meet an instruction that it lacks.
    sdot = 'neon_dotprod' in cpu_builds ? 'sdot' : 'smlal'
    smmla = 'neon_i8mm' in cpu_builds ? 'smmla' : sdot
    fmla = 'neon_fp16' in cpu_builds ? 'gemm by float16 fmla' : 'gemm'
    bfdot = 'neon_bf16' in cpu_builds ? 'gemm by bfdot' : 'gemm'
    dot_steps = {
      'cortex-a53': 'int8 gemm by smlal, gemm, gemm',
      'cortex-a76': f'int8 gemm by @sdot@, @fmla@, gemm',
      'max': f'int8 gemm by @smmla@, @fmla@, @bfdot@',
    }
    foreach cpu, steps : dot_steps
      # The whole suite runs on the emulator's default, which is max.
      others = cpu == 'max' ? '' : ':*QuantizedProductTest*:*HalfProductTest*'
      test(
        'dot_steps_' + cpu,
        program,
        args: ['--gtest_brief=1', '--gtest_filter=DotSteps.*' + others],
        env: {'QEMU_CPU': cpu, 'WEFT_TEST_DOT_STEPS': steps},
        timeout: 600,
      )
    endforeach
  endif
endforeach
