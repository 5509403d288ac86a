if(TESSERA_HAS_CUDA)
  target_sources(tessera PRIVATE indices.cu median.cu passes.cu transpose.cu)
endif()
