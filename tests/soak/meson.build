soak = executable(
  'soak',
  files('futures.c', 'rounds.c', 'tasks.c', 'tickets.c', 'time.c', 'waits.c'),
  dependencies: [support_dep, rondo_dep],
)
test('soak', soak, suite: 'quick', timeout: 120)
test('soak at length', soak, env: 'RONDO_TEST_SLOW=1', suite: 'slow', timeout: 600)
