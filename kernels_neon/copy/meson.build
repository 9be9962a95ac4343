weft_sources += files('copy.cpp', 'steps.cpp')
planning_sources += files(
  'border.cpp',
  'buffered.cpp',
  'ends.cpp',
  'forms.cpp',
  'shuffle_form.cpp',
  'shuffle_pattern.cpp',
  'tile_form.cpp',
)
isa_sources += files('copy_kernels.cpp')
