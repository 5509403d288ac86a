tessera_add_portable_sources(tessera convert.cu copy.cu select.cu statistics.cu)
