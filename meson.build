project(
  'rondo',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu11',
    'cpp_std=c++20',
    'warning_level=2',
    'buildtype=debugoptimized',
    'b_ndebug=true',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-fno-omit-frame-pointer', language: 'c')

# Programs link jemalloc and the library only looks for it, so that dlopen keeps working.
# The sanitizers cannot see into its memory.
jemalloc_dep = dependency(
  get_option('b_sanitize') == 'none' ? 'jemalloc' : '',
  required: false,
)

subdir('lib')
subdir('lib/cluster')
subdir('lib/ops')
subdir('tools/rondo')

summary(
  {
    'librondo-ops': rondo_ops_dep.found(),
    'librondo-cluster': rondo_cluster_dep.found(),
    'probes': probe_args.length() > 0,
    'jemalloc, in the programs': jemalloc_dep.found(),
  },
  bool_yn: true,
)

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
  subdir('tests/install')
  subdir('docs/examples')
endif
if get_option('benchmarks')
  subdir('bench')
endif
