ops_sources += files()
