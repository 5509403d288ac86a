# These share the k-means tests' inputs and oracle.
if(TESSERA_HAS_CUDA)
  target_sources(kmeans_tests PRIVATE tuning_test.cpp)
endif()
