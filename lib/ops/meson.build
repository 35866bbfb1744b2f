ops_feature = get_option('ops')
yaml_dep = dependency('yaml-0.1', required: ops_feature)
ops_deps = [
  yaml_dep,
  dependency('libmicrohttpd', required: ops_feature),
  dependency('jansson', required: ops_feature),
]
rondo_ops_dep = dependency('', required: false)
foreach dep : ops_deps
  if not dep.found()
    subdir_done()
  endif
endforeach

ops_includes = include_directories('.')
ops_args = rondo_cluster_dep.found() ? ['-DRONDO__HAS_CLUSTER'] : []
ops_sources = []
subdir('http')
subdir('settings')

ops_libraries = both_libraries(
  'rondo-ops',
  ops_sources,
  c_args: ops_args,
  include_directories: [public_includes, ops_includes],
  link_whole: settings_library,
  dependencies: [rondo_dep, rondo_cluster_dep, ops_deps],
  gnu_symbol_visibility: 'hidden',
  # Beside a stuck task, the runtime calls into it after rondo_close() has returned.
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,nodelete'],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN', # a program's own run path does not reach what its libraries need
)

rondo_ops_dep = declare_dependency(
  link_with: (
    get_option('default_library') == 'static' ? ops_libraries.get_static_lib()
    : ops_libraries.get_shared_lib()
  ),
  dependencies: rondo_dep,
)

meson.override_dependency('rondo-ops', rondo_ops_dep)
install_headers('../include/rondo/ops.h', subdir: 'rondo')
import('pkgconfig').generate(
  ops_libraries,
  description: 'YAML settings and an HTTP endpoint for Rondo',
  requires: rondo_libraries,
)
