# It uses the library's internals, so it links it statically.
rondo_command = executable(
  'rondo',
  files('command.c', 'cron.c', 'main.c', 'size.c', 'sizing.c', 'timestamp.c'),
  files('../../lib/ops/settings/duration.c'),
  include_directories: '../../lib/ops',
  dependencies: [rondo_internal_dep, jemalloc_dep, cc.find_library('m')],
  install: true,
)
install_man('rondo.1')
