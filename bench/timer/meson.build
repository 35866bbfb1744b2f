timer_harness = static_library(
  'timer-harness',
  files('lateness.c', 'main.c', 'one_shots.c', 'rearm.c'),
  dependencies: bench_common_dep,
  pic: false,
  kwargs: race_settings,
)
timer_harness_dep = declare_dependency(link_whole: timer_harness, dependencies: bench_common_dep)

timer_adapters = {
  'rondo.c': rondo_dep,
  'floor.c': dependency('liburing'),
  'libuv.c': dependency('libuv', required: false),
}
if 'asio.cpp' in pool_adapters
  timer_adapters += {'asio.cpp': pool_adapters['asio.cpp']}
endif

foreach source, dep : timer_adapters
  if dep.found()
    race_programs += executable(
      'timer-' + fs.stem(source),
      'adapters' / source,
      dependencies: [timer_harness_dep, dep],
      kwargs: race_settings,
    )
  endif
endforeach

if 'folly' in conda_peers
  library = 'libfolly-timer-adapter.so'
  race_programs += executable(
    'timer-folly',
    link_with: custom_target(
      input: 'adapters/folly.cpp',
      output: library,
      depfile: 'folly-timer-adapter.d',
      command: [conda_compile, '-Wl,-soname,' + library, conda_peers['folly']],
    ),
    link_args: conda_link_args,
    dependencies: timer_harness_dep,
    kwargs: race_settings,
  )
endif

race_programs += executable(
  'jobs-rondo',
  files('jobs.c', 'lateness.c'),
  dependencies: [bench_common_dep, rondo_dep],
  kwargs: race_settings,
)

if add_languages('java', required: false, native: false)
  subdir('jdk')
endif
