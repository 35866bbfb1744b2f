cluster_feature = get_option('cluster')
libpq_dep = dependency('libpq', required: cluster_feature, include_type: 'system')
hiredis_dep = dependency('hiredis', required: cluster_feature, include_type: 'system')
sqlite_dep = dependency('sqlite3', version: '>= 3.35', required: cluster_feature)
rondo_cluster_dep = dependency('', required: false)
if not (libpq_dep.found() and hiredis_dep.found() and sqlite_dep.found())
  subdir_done()
endif

redis_tls_deps = [dependency('hiredis_ssl', required: false)]
has_redis_tls = redis_tls_deps[0].found()
if has_redis_tls
  redis_tls_deps += dependency('openssl')
endif

schemas = {}
foreach macro, path : {
  'RONDO__POSTGRES_SCHEMA': 'postgres/schema.sql',
  'RONDO__REDIS_SCRIPT': 'redis/lock.lua',
  'RONDO__SQLITE_SCHEMA': 'sqlite/schema.sql',
}
  schemas += {macro: '"' + import('fs').read(path).replace('"', '\\"').replace('\n', '\\n') + '"'}
endforeach
configure_file(output: 'schemas.h', configuration: schemas)

cluster_includes = include_directories('.')
cluster_libraries = both_libraries(
  'rondo-cluster',
  files(
    'channel.c',
    'durable/attempt.c',
    'durable/dispatcher.c',
    'durable/fetch.c',
    'durable/manage.c',
    'durable/put.c',
    'durable/rows.c',
    'durable/service.c',
    'lease.c',
    'lock.c',
    'postgres/arrays.c',
    'postgres/connection.c',
    'postgres/locks.c',
    'postgres/statement.c',
    'postgres/tasks.c',
    'redis/redis.c',
    'redis/url.c',
    'sqlite/connection.c',
    'sqlite/fork.c',
    'sqlite/locks.c',
    'sqlite/statement.c',
    'sqlite/tasks.c',
    'store.c',
    'thread.c',
  ),
  c_args: has_redis_tls ? ['-DRONDO__HAS_REDIS_TLS'] : [],
  include_directories: [public_includes, cluster_includes],
  dependencies: [rondo_dep, libpq_dep, hiredis_dep, redis_tls_deps, sqlite_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  # Its threads outlive rondo_close() beside a stuck task, and snapshots point to its meters.
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,nodelete'],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)

rondo_cluster_dep = declare_dependency(
  link_with: (
    get_option('default_library') == 'static' ? cluster_libraries.get_static_lib()
    : cluster_libraries.get_shared_lib()
  ),
  dependencies: rondo_dep,
)

# For programs that link librondo statically. The installed archive would bring the shared one too.
cluster_internal_dep = declare_dependency(
  link_with: static_library(
    'cluster-internal',
    objects: cluster_libraries.get_shared_lib().extract_all_objects(recursive: true),
  ),
  include_directories: cluster_includes,
  dependencies: [rondo_static_dep, libpq_dep, hiredis_dep, redis_tls_deps, sqlite_dep, threads_dep],
)

meson.override_dependency('rondo-cluster', rondo_cluster_dep)
install_headers('../include/rondo/cluster.h', '../include/rondo/durable.h', subdir: 'rondo')
install_data(
  'postgres/schema.sql',
  'sqlite/schema.sql',
  rename: ['postgresql.sql', 'sqlite.sql'],
)
import('pkgconfig').generate(
  cluster_libraries,
  description: 'Cluster locks and durable tasks for Rondo, on PostgreSQL, Redis or SQLite',
  requires: rondo_libraries,
)
