pool_harness = static_library(
  'pool-harness',
  files('latency.c', 'main.c', 'memory.c', 'shapes.c', 'tally.c', 'throughput.c'),
  dependencies: bench_common_dep,
  pic: false,
  kwargs: race_settings,
)
pool_harness_dep = declare_dependency(link_whole: pool_harness, dependencies: bench_common_dep)

pool_adapters = {
  'rondo.c': rondo_dep,
  'floor.c': declare_dependency(),
  'glib.c': dependency('glib-2.0', required: false, include_type: 'system'),
  'libuv.c': dependency('libuv', required: false),
}

if add_languages('cpp', required: false, native: false)
  pool_adapters += {'tbb.cpp': dependency('tbb', required: false)}
  foreach source, header : {
    'asio.cpp': 'boost/asio/thread_pool.hpp',
    'moodycamel.cpp': 'concurrentqueue/blockingconcurrentqueue.h',
  }
    if meson.get_compiler('cpp').has_header(header)
      pool_adapters += {source: declare_dependency()}
    endif
  endforeach
endif

foreach source, dep : pool_adapters
  if dep.found()
    race_programs += executable(
      'pool-' + fs.stem(source),
      'adapters' / source,
      dependencies: [pool_harness_dep, dep],
      kwargs: race_settings,
    )
  endif
endforeach

race_programs += executable(
  'pool-rondo-static',
  'adapters/rondo.c',
  dependencies: [pool_harness_dep, rondo_static_dep],
  kwargs: race_settings,
)

foreach name, flags : conda_peers
  library = 'lib' + name + '-adapter.so'
  adapter = custom_target(
    input: 'adapters' / name + '.cpp',
    output: library,
    depfile: name + '-adapter.d',
    command: [conda_compile, '-Wl,-soname,' + library, flags],
  )
  race_programs += executable(
    'pool-' + name,
    link_with: adapter,
    link_args: conda_link_args,
    dependencies: pool_harness_dep,
    kwargs: race_settings,
  )
endforeach

if add_languages('java', required: false, native: false)
  subdir('jdk')
endif
