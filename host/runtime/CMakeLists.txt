target_include_directories(tessera SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(tessera PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)

if(TESSERA_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/gpu_absent\\.cpp$")
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  set_source_files_properties(gpu_cuda.cpp TARGET_DIRECTORY tessera PROPERTIES
    COMPILE_DEFINITIONS TESSERA_GPU_ARCHITECTURES="${architectures}")
else()
  list(FILTER sources EXCLUDE REGEX "/gpu_[^/]*$")
  list(APPEND sources gpu_absent.cpp)
endif()
target_sources(tessera PRIVATE ${sources})
