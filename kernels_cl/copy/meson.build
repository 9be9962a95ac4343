weft_sources += files(
  'copy.cpp',
  'forms.cpp',
  'gather_jobs.cpp',
  'item_job.cpp',
  'jobs.cpp',
  'launch.cpp',
  'table.cpp',
)
cl_sources += files(
  'copy.cl',
  'copy_gathered.cl',
  'copy_interleaved.cl',
  'copy_transposed.cl',
  'copy_units.cl',
  'move_table.cl',
)
