weft_sources += files(
  'border.cpp',
  'copy.cpp',
  'forms.cpp',
  'shuffle_form.cpp',
  'shuffle_pattern.cpp',
  'steps.cpp',
  'tile_form.cpp',
)
isa_sources += files('copy_kernels.cpp')
