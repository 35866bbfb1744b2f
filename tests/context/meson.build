cmocka_suites += {
  'context/keys': {'backends': ['']},
  'context/paths': {'backends': ['']},
}
