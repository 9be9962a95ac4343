# The examples see only the public headers. The tests and benchmarks use their networks too.
examples_lib = static_library(
  'example_support',
  'support/driver.cpp',
  'support/layers.cpp',
  dependencies: weft_dep,
  build_by_default: false,
)
examples_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: examples_lib,
  dependencies: weft_dep,
)

has_examples = cpp.has_header('stb/stb_image.h', required: get_option('examples'))
if not has_examples
  subdir_done()
endif

images_lib = static_library(
  'example_images',
  'support/image.cpp',
  # Third-party code, so without our warnings.
  link_whole: static_library('stb', 'support/stb.cpp', override_options: ['warning_level=0', 'optimization=1']),
  dependencies: examples_dep,
)

examples = {}
foreach name : [
  'alexnet',
  'classify',
  'detection_head',
  'resnet',
  'zoo',
  'super_resolution',
]
  examples += {name: executable(name, name + '.cpp', link_with: images_lib, dependencies: examples_dep, override_options: ['optimization=1'])}
endforeach
if has_opencl
  executable('custom_operator', 'custom_operator.cpp', dependencies: weft_dep)
endif
