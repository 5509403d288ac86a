# These share the k-means tests' inputs and oracle.
if(TESSERA_HAS_CUDA)
  target_sources(kmeans_tests PRIVATE iteration_test.cpp skipping_test.cpp tuning_test.cpp)
endif()
