support_args = declare_dependency(
  include_directories: [test_includes, public_includes],
  dependencies: [cmocka_dep, threads_dep],
)

support_library = static_library(
  'support',
  files('diary.c', 'fixture.c', 'futures.c', 'hazards.c', 'process.c', 'tasks.c', 'test.c', 'virtual.c', 'wait.c'),
  dependencies: support_args,
)
support_dep = declare_dependency(
  link_with: support_library,
  dependencies: [support_args, jemalloc_dep],
)

# The linker can redirect only the calls of a library that it links statically.
wrap_args = []
foreach function : [
  'aligned_alloc',
  'epoll_create1',
  'epoll_ctl',
  'epoll_wait',
  'eventfd',
  'eventfd_write',
  'io_uring_enter2',
  'io_uring_queue_init',
  'io_uring_register',
  'madvise',
  'mallocx',
  'mmap64',
  'mprotect',
  'pthread_create',
  'pthread_mutex_lock',
  'timerfd_create',
]
  wrap_args += '-Wl,--wrap=' + function
endforeach
faults_dep = declare_dependency(
  link_whole: static_library('faults', 'faults.c', dependencies: [support_args, uring_dep]),
  link_args: wrap_args,
  dependencies: rondo_internal_dep,
)

# For librondo-ops and librondo-cluster, which allocate as any program does.
heap_wrap_args = []
foreach function : ['calloc', 'malloc', 'realloc', 'strdup', 'strndup']
  heap_wrap_args += '-Wl,--wrap=' + function
endforeach
heap_faults_dep = declare_dependency(
  sources: files('heap_faults.c'),
  link_args: heap_wrap_args,
  dependencies: faults_dep,
)
