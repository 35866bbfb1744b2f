if not rondo_cluster_dep.found()
  subdir_done()
endif

store_server = find_program('server')
stores_dep = declare_dependency(
  link_with: static_library(
    'stores',
    files('stores.c'),
    c_args: '-DSERVER="@0@"'.format(store_server.full_path()),
    dependencies: [support_args, libpq_dep, hiredis_dep, sqlite_dep],
  ),
  dependencies: rondo_cluster_dep,
)

on_stores = {'library': stores_dep, 'backends': ['']}
cmocka_suites += {
  'cluster/drivers': on_stores,
  'cluster/locks': on_stores,
}
