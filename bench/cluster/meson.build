if not rondo_cluster_dep.found()
  subdir_done()
endif

locks_bench = executable(
  'locks',
  files('burst.c', 'locks.c', 'pairs.c', 'postgres.c', 'redis.c', 'sqlite.c'),
  dependencies: [bench_common_dep, cluster_internal_dep],
)

test('locks', find_program('smoke-test'), args: locks_bench, suite: 'bench', timeout: 300)

subdir('durable')
