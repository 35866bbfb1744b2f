cmocka_suites += {
  'io/calls': {},
  'io/races': {'slow': true},
  'io/semaphore': {},
}
