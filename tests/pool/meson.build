cmocka_suites += {
  'pool/policies': {},
}
