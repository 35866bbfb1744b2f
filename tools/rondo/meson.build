# It uses the library's internals, so it links it statically.
rondo_command = executable(
  'rondo',
  files('command.c', 'cron.c', 'main.c', 'timestamp.c'),
  dependencies: [rondo_internal_dep, jemalloc_dep],
  install: true,
)
install_man('rondo.1')
