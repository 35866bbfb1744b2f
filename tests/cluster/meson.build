if not rondo_cluster_dep.found()
  subdir_done()
endif

store_server = find_program('server')
stores_dep = declare_dependency(
  link_with: static_library(
    'stores',
    files('nodes.c', 'stores.c'),
    c_args: '-DSERVER="@0@"'.format(store_server.full_path()),
    dependencies: [support_args, libpq_dep, hiredis_dep, sqlite_dep],
  ),
  dependencies: rondo_cluster_dep,
)

access_dep = declare_dependency(
  compile_args: '-DSOURCES="@0@/lib/cluster"'.format(meson.project_source_root()),
  dependencies: stores_dep,
)

cluster_node = executable(
  'node',
  'node.c',
  include_directories: test_includes,
  dependencies: rondo_cluster_dep,
)
proof_dep = declare_dependency(
  compile_args: '-DNODE="@0@"'.format(cluster_node.full_path()),
  # A header that stands for the program, so that whatever runs it has it built first.
  sources: custom_target(output: 'node.h', command: ['touch', '@OUTPUT@'], depends: cluster_node),
  dependencies: stores_dep,
)

urls_dep = declare_dependency(
  sources: files('target.c'),
  include_directories: cluster_includes,
  link_with: cluster_libraries.get_static_lib(),
  dependencies: stores_dep,
)

on_stores = {'library': stores_dep, 'backends': ['']}
cmocka_suites += {
  'cluster/drivers': on_stores,
  'cluster/access': on_stores + {'library': access_dep},
  'cluster/hazards': on_stores + {'slow': true},
  'cluster/jobs': on_stores,
  'cluster/leases': on_stores + {'slow': true},
  'cluster/locks': on_stores,
  'cluster/outages': on_stores + {'slow': true},
  'cluster/proof': on_stores + {'library': proof_dep, 'slow': true},
  'cluster/urls': on_stores + {'library': urls_dep, 'slow': true},
}


subdir('durable')
