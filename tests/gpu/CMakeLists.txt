# These share the k-means tests' inputs and oracle.
if(TESSERA_HAS_CUDA)
  target_sources(kmeans_tests PRIVATE fallback_test.cpp iteration_test.cpp planted_screen.cu skipping_test.cpp tuning_test.cpp)
endif()
