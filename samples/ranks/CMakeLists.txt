# Each sample also runs as a test, on three GPUs of the simulator, and must print `expected`.
function(tessera_add_ranks_sample source library expected)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name})
  tessera_add_portable_sources(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  # A few spilled bytes in a sample's kernel are no reason to fail the build.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--disable-warnings>)
  add_test(NAME samples.${name} COMMAND ${ARGN})
  set_tests_properties(samples.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}" ENVIRONMENT CUDASIM_DEVICES=3)
endfunction()

tessera_add_ranks_sample(all_gpus.cpp tessera::tessera "the same as one CPU thread" all_gpus 600)
tessera_add_ranks_sample(thrill_step2.cu tessera::tessera
  "closest.1.: .0:.791.607,493.71...*closest --- End DIA.Print.. --- size=100" thrill_step2)
tessera_add_ranks_sample(thrill_tutorial.cu tessera::tessera
  "new_centers.9.*final centers.9.: .*final centers --- End DIA.Print.. --- size=10" thrill_tutorial)
if(TARGET tessera::mpi)
  tessera_add_ranks_sample(mpi_simulation.cu tessera::mpi "step 30: inertia .* on 2 ranks"
    ${PROJECT_SOURCE_DIR}/tests/ranks/mpirun -n 2 $<TARGET_FILE:mpi_simulation> 300)
endif()
