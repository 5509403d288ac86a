tessera_add_tests(kmeans_tests
  checkpoint_test.cpp exact_sum_test.cpp labels_test.cpp loop_test.cpp memory_test.cpp oracle.cpp
  problems.cpp published_sets_test.cpp released_bits_test.cpp rows.cpp same_bits_test.cpp seeding_test.cpp skipping_test.cpp
  streaming_test.cpp)
target_sources(kmeans_tests PRIVATE
  batched_test.cpp bisecting_test.cpp methods_test.cpp minibatch_test.cpp options_test.cpp
  partial_fit_test.cpp recheck_test.cpp refine_test.cpp scaling_test.cpp scores_test.cpp)
if(TESSERA_HAS_CUDA)
  target_sources(kmeans_tests PRIVATE guest_test.cpp)
endif()
