find_package(ZLIB REQUIRED)

tessera_add_tests(array_tests chunk_test.cpp file_test.cpp filter_test.cpp plain_compiler_test.cpp
                  statistics_test.cpp view_test.cpp)
tessera_add_portable_sources(array_tests map_test.cu)
target_link_libraries(array_tests PRIVATE ZLIB::ZLIB)

tessera_add_tests(file_array_tests file_array_test.cpp)
tessera_add_portable_sources(file_array_tests file_map_test.cu)
target_compile_definitions(file_array_tests PRIVATE WITH_HDF5=$<TARGET_EXISTS:PkgConfig::tessera_hdf5>)

# Compiles one case of mistakes.cu, and expects the compiler to say `expected`.
function(tessera_add_mistake_test mistake expected)
  add_test(NAME CompileErrors.${mistake}
           COMMAND ${ARGN} -std=c++23 -D${mistake} -I${PROJECT_SOURCE_DIR}/include
                   ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cu)
  set_tests_properties(CompileErrors.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

set(check_syntax ${CMAKE_CXX_COMPILER} -fsyntax-only -x c++)
tessera_add_mistake_test(WRONG_TILE_TYPE "my_function.*map: F must be" ${check_syntax})
tessera_add_mistake_test(STENCIL_WITHOUT_WINDOW "my_function.*map_stencil: F must be" ${check_syntax})
if(TESSERA_HAS_CUDA)
  set(compile_kernels ${CMAKE_CUDA_COMPILER} -ccbin ${CMAKE_CUDA_HOST_COMPILER} ${TESSERA_USER_CUDA_FLAGS} -ptx -o /dev/null)
  tessera_add_mistake_test(NOT_MARKED_FOR_THE_DEVICE "error.*my_function" ${compile_kernels})
  tessera_add_mistake_test(CALLS_HOST_CODE "error.*only_on_host" ${compile_kernels})
endif()
