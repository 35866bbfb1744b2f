test(
  'tools/rondo',
  find_program('command'),
  args: [rondo_command, meson.project_version()],
  suite: 'quick',
)
