weft_sources += files('copy.cpp', 'jobs.cpp', 'launch.cpp', 'table.cpp')
cl_sources += files('copy.cl', 'move_table.cl')
