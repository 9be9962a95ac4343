# The examples use only the public headers and the command's image files. The tests and benchmarks
# use their networks too.
headers_dep = archive_dep.partial_dependency(includes: true, compile_args: true)
examples_lib = static_library(
  'example_support',
  'support/driver.cpp',
  'support/layers.cpp',
  dependencies: headers_dep,
  build_by_default: false,
)
examples_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: examples_lib,
  dependencies: headers_dep,
)

has_examples = wanted['examples'].require(has_images, error_message: 'the examples need stb_image').allowed()
if not has_examples
  subdir_done()
endif

examples = {}
foreach name : [
  'alexnet',
  'classify',
  'compute_library_port',
  'detect_classify',
  'detection_head',
  'resnet',
  'zoo',
  'super_resolution',
]
  examples += {name: executable(name, name + '.cpp', dependencies: [examples_dep, weft_dep, images_dep], override_options: ['optimization=1'])}
endforeach
if has_opencl
  executable('custom_operator', 'custom_operator.cpp', dependencies: weft_dep)
endif
