if not has_opencl
  weft_sources += files('absent.cpp')
  subdir_done()
endif

weft_sources += files(
  'runtime/api.cpp',
  'runtime/device.cpp',
  'runtime/discovery.cpp',
  'runtime/disk_cache.cpp',
  'runtime/drivers.cpp',
  'runtime/kernel.cpp',
  'runtime/pinned_upload.cpp',
  'runtime/program.cpp',
  'runtime/program_cache.cpp',
  'runtime/queue.cpp',
  'runtime/records.cpp',
)

# Each becomes a header: "conv.cl.hpp" holds conv.cl as `kConvCl`. Names are unique across folders.
cl_sources = files('common.cl', 'runtime/ptx_trial.cl')
foreach family : families
  subdir(family)
endforeach

embed = generator(
  python,
  output: '@PLAINNAME@.hpp',
  arguments: [meson.current_source_dir() / 'embed.py', '@INPUT@', '@OUTPUT@'],
)
weft_sources += embed.process(cl_sources)
