signup = executable('signup', 'signup.c', dependencies: [rondo_ops_dep, jemalloc_dep])
test(
  'example signup',
  find_program('check'),
  args: [signup, files('application.yml')],
  suite: 'quick',
)
