jdk_common_sources = files('Flags.java', 'Measurement.java', 'WarmUp.java')

jdk_settings = {
  'main_class': 'Main',
  'include_directories': include_directories('.'),
  # Meson runs a javac for each file, and they must not write or read each other's classes.
  'java_args': ['-Xlint:all', '-Xdoclint:none', '-Werror', '-implicit:none', '-Xprefer:source'],
}
