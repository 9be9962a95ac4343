weft_sources += files('band_chain.cpp', 'device.cpp')

# Compiled once per instruction set; see dispatch.hpp.
isa_sources = []
foreach family : families
  subdir(family)
endforeach

# The first instruction set is the baseline. An extension is its instruction set, its name, its flag and the files that use it.
if host_machine.cpu_family() == 'aarch64'
  # GCC's first scheduling pass makes the register tiles spill.
  isa_flags = {'neon': cpp.get_id() == 'gcc' ? ['-fno-schedule-insns'] : []}
  extensions = [
    ['neon', 'dotprod', '-march=armv8.2-a+dotprod', dotprod_sources],
    ['neon', 'i8mm', '-march=armv8.2-a+i8mm', code_dot_sources],
    ['neon', 'fp16', '-march=armv8.2-a+fp16', half_dot_sources],
    ['neon', 'bf16', '-march=armv8.2-a+bf16', half_dot_sources],
  ]
elif host_machine.cpu_family() == 'arm'
  # Armv7's NEON takes subnormal floats for zero, so GCC uses it only if told that unsafe arithmetic
  # will do. The flags after that one take back the freedom to rearrange.
  gcc_flags = [
    '-funsafe-math-optimizations',
    '-fno-associative-math',
    '-fno-reciprocal-math',
    '-fsigned-zeros',
    '-ftrapping-math',
    '-mfp16-format=ieee',
    '-fno-schedule-insns',
  ]
  isa_flags = {'neon': ['-mfpu=neon-vfpv4'] + (cpp.get_id() == 'gcc' ? gcc_flags : [])}
  extensions = []
elif host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mf16c', '-mbmi2']
  isa_flags = {
    'portable': [],
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
  extensions = [
    ['avx2', 'vnni', '-mavxvnni', vnni_sources],
    ['avx512', 'vnni', '-mavx512vnni', wide_vnni_sources],
    ['avx512', 'bf16', '-mavx512bf16', half_dot_sources],
  ]
else
  isa_flags = {'portable': []}
  extensions = []
endif

# AVX-512 leaves narrow rows to the AVX2 kernels, so it brings them along.
wanted_isas = get_option('isas') + ('avx512' in get_option('isas') ? ['avx2'] : [])

isa_arguments = {}
cpu_builds = {}
built_isas = []
foreach isa, flags : isa_flags
  if built_isas == [] or isa in wanted_isas
    isa_arguments += {isa: flags + ['-DWEFT_ISA=' + isa, '-DWEFT_ISA_' + isa.to_upper(), '-Wno-psabi']}
    cpu_builds += {isa: [isa_sources, isa_arguments[isa]]}
    built_isas += isa.to_upper()
  endif
endforeach
built_extensions = []
foreach extension : extensions
  if extension[0] in isa_arguments and extension[1] in wanted_isas
    name = extension[1].to_upper()
    flags = [extension[2], '-DWEFT_EXTENSION=' + name, '-DWEFT_EXTENSION_' + name]
    cpu_builds += {extension[0] + '_' + extension[1]: [extension[3], isa_arguments[extension[0]] + flags]}
    built_extensions += '{Isa::@0@, Extension::@1@}'.format(extension[0].to_upper(), name)
  endif
endforeach
configure_file(
  input: 'built_isas.hpp.in',
  output: 'built_isas.hpp',
  configuration: {
    'baseline': built_isas[0],
    'isas': ', '.join(built_isas),
    'extensions': ', '.join(built_extensions),
  },
)

foreach name, build : cpu_builds
  # Optimised in every build type, so that shared inline code is inlined, never emitted.
  weft_parts += static_library(
    'weft_' + name,
    build[0],
    include_directories: private_includes,
    cpp_args: build[1],
    cpp_pch: name in isa_flags ? meson.project_source_root() / 'scripts/pch/kernels.hpp' : [],
    override_options: ['optimization=' + (get_option('b_sanitize') == 'none' ? '2' : '1')],
  )
endforeach
