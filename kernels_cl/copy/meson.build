weft_sources += files(
  'copy.cpp',
  'forms.cpp',
  'item_job.cpp',
  'jobs.cpp',
  'launch.cpp',
  'staged_copy.cpp',
  'staging.cpp',
  'table.cpp',
  'tile_choice.cpp',
  'tile_tables.cpp',
  'tiling.cpp',
)
cl_sources += files(
  'copy.cl',
  'copy_interleaved.cl',
  'copy_staged.cl',
  'copy_transposed.cl',
  'copy_units.cl',
  'move_table.cl',
)
