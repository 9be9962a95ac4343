weft_sources += files('band_chain.cpp', 'device.cpp')

# Compiled once per instruction set; see dispatch.hpp.
isa_sources = []
foreach family : families
  subdir(family)
endforeach

if host_machine.cpu_family() == 'aarch64'
  # GCC's first scheduling pass makes the register tiles spill.
  isa_flags = {'neon': cpp.get_id() == 'gcc' ? ['-fno-schedule-insns'] : []}
elif host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mf16c', '-mbmi2']
  isa_flags = {
    'portable': [],
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
else
  isa_flags = {'portable': []}
endif

isa_arguments = {}
foreach isa, flags : isa_flags
  isa_arguments += {isa: flags + ['-DWEFT_ISA=' + isa, '-DWEFT_ISA_' + isa.to_upper(), '-Wno-psabi']}
  # Optimised in every build type, so that shared inline code is inlined, never emitted.
  weft_parts += static_library(
    'weft_' + isa,
    isa_sources,
    include_directories: private_includes,
    cpp_args: isa_arguments[isa],
    override_options: ['optimization=2'],
  )
endforeach
