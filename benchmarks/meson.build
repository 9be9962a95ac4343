if wanted['benchmarks'].disabled()
  subdir_done()
endif

# Each family lists its cases in `benchmark_sources`. Natively they are timed by Google Benchmark; a
# cross build marks one run of each, for an instruction counter.
if meson.is_cross_build()
  harness_deps = [fixtures_dep]
  harness_lib = static_library(
    'counting_harness',
    'support/count_main.cpp',
    'support/prepared_case.cpp',
    dependencies: harness_deps,
    build_by_default: false,
  )
else
  benchmark_dep = dependency('benchmark', required: wanted['benchmarks'])
  if not benchmark_dep.found()
    subdir_done()
  endif
  ceiling_libs = []
  foreach isa, arguments : isa_arguments
    ceiling_libs += static_library(
      'ceilings_' + isa,
      'support/ceiling_kernels.cpp',
      include_directories: private_includes,
      cpp_args: arguments,
    )
  endforeach
  foreach name, build : cpu_builds
    if not name.endswith('16')
      ceiling_libs += static_library(
        'code_ceiling_' + name,
        'support/code_ceiling_kernels.cpp',
        include_directories: private_includes,
        cpp_args: build[1],
      )
    endif
  endforeach
  ceilings_lib = static_library(
    'ceilings',
    'support/ceilings.cpp',
    has_opencl ? embed.process('support/ceilings.cl') : [],
    link_with: ceiling_libs,
    dependencies: fixtures_dep,
  )
  harness_deps = [fixtures_dep, benchmark_dep, declare_dependency(link_with: ceilings_lib)]
  harness_lib = static_library(
    'timing_harness',
    'support/prepared_case.cpp',
    'support/timing_main.cpp',
    dependencies: harness_deps,
  )
endif

foreach family : families
  benchmark_sources = []
  subdir(family)
  if benchmark_sources.length() > 0
    executable(
      family + '_benchmarks',
      benchmark_sources,
      link_with: harness_lib,
      dependencies: harness_deps,
      override_options: ['optimization=0'],
      build_by_default: not meson.is_cross_build(),
    )
  endif
endforeach

if not meson.is_cross_build()
  foreach name : ['graph', 'network', 'placement']
    executable(
      name + '_benchmarks',
      name + '_benchmarks.cpp',
      dependencies: [harness_deps, examples_dep],
      override_options: ['optimization=1'],
    )
  endforeach
  executable('soak', 'soak.cpp', dependencies: fixtures_dep, override_options: ['optimization=0'])
  if has_importers
    executable(
      'file_benchmarks',
      'file_benchmarks.cpp',
      dependencies: [weft_dep, benchmark_dep],
      override_options: ['optimization=0'],
    )
  endif
  if has_opencl and has_importers
    executable(
      'step_errors',
      'step_errors.cpp',
      dependencies: [fixtures_dep, examples_dep],
      override_options: ['optimization=0'],
    )
    executable(
      'resident_benchmarks',
      'resident_benchmarks.cpp',
      'support/step_rates.cpp',
      dependencies: fixtures_dep,
      override_options: ['optimization=0'],
    )
  endif
  subdir('peers')
endif
