ops_sources += files('duration.c')
