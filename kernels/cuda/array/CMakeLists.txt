if(TESSERA_HAS_CUDA)
  target_sources(tessera PRIVATE median.cu passes.cu transpose.cu)
endif()
