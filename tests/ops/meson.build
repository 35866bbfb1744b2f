if not rondo_ops_dep.found()
  subdir_done()
endif

subdir('http')
subdir('settings')

if rondo_cluster_dep.found()
  whole_dep = declare_dependency(
    link_with: static_library(
      'ops-internal',
      objects: ops_libraries.get_shared_lib().extract_all_objects(recursive: true),
    ),
    dependencies: [heap_faults_dep, settings_dep, cluster_internal_dep, ops_deps],
  )
  cmocka_suites += {'ops/exhaustion': {'library': whole_dep, 'backends': [''], 'slow': true}}
endif
