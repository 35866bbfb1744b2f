# How the contenders are built. A peer that is not installed is left out.
fs = import('fs')

race_programs = []
race_settings = {'override_options': ['optimization=3']}

# tools/bench puts a link to the user's conda environment here.
conda = meson.project_build_root() / 'conda'
conda_cxx = conda / 'bin' / host_machine.cpu_family() + '-conda-linux-gnu-g++'

# These peers need the environment's compiler and C++ library. Their adapters are shared libraries,
# so that the measuring loops and jemalloc stay the same as for every other contender.
conda_compile = [
  [conda_cxx, '-std=c++20', '-O3', '-g', '-DNDEBUG', '-Wall', '-Wextra', '-Wshadow', '-Wconversion'],
  ['-shared', '-fPIC', '-fno-semantic-interposition', '-ftls-model=initial-exec', '-Wl,-Bsymbolic-functions'],
  ['-I', meson.project_source_root() / 'bench', '-isystem', conda / 'include'],
  ['-L', conda / 'lib', '-Wl,-rpath,' + conda / 'lib'],
  ['-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
]
conda_link_args = ['-Wl,--allow-shlib-undefined']

conda_peers = {}
foreach name, flags : {
  'folly': ['-DGLOG_USE_GLOG_EXPORT', '-lfolly', '-lglog', '-lfmt'],
  'taskflow': ['-pthread'],
}
  if fs.exists(conda_cxx) and fs.is_dir(conda / 'include' / name)
    conda_peers += {name: flags}
  endif
endforeach
