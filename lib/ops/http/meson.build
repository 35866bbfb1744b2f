ops_sources += files(
  'access.c',
  'changes.c',
  'meters.c',
  'page.c',
  'reply.c',
  'request.c',
  'routes.c',
  'server.c',
  'status.c',
  'tasks.c',
)

# The page's files become C strings. Meson configures again when one of them changes.
media_types = {'css': 'text/css', 'html': 'text/html', 'js': 'text/javascript', 'svg': 'image/svg+xml'}
page_files = []
foreach name : [
  'index.html',
]
  text = import('fs').read('page' / name)
  foreach special : ['\\', '"', '?']
    text = text.replace(special, '\\' + special)
  endforeach
  page_files += '{"@0@", "@1@; charset=utf-8", "'.format(name, media_types[name.split('.')[-1]]) + text.replace('\n', '\\n') + '"}'
endforeach
configure_file(output: 'page_files.h', configuration: {'RONDO__PAGE_FILES': ', '.join(page_files)})
