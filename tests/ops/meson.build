if not rondo_ops_dep.found()
  subdir_done()
endif

subdir('http')
subdir('settings')
