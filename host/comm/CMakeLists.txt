target_sources(tessera PRIVATE
  agreement.cpp failure.cpp gather_stream.cpp group_member.cpp placement.cpp process.cpp rank_group.cpp
  thread_channel.cpp)

# Only NCCL's header is needed: the library is opened at run time.
if(TESSERA_HAS_CUDA)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME PATH_SUFFIXES include)
endif()
if(TESSERA_HAS_CUDA AND NCCL_INCLUDE_DIR)
  target_include_directories(tessera SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_sources(tessera PRIVATE nccl.cpp nccl_library.cpp)
else()
  target_sources(tessera PRIVATE nccl_absent.cpp)
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's removed C++ bindings")
if(TESSERA_MPI)
  find_package(MPI 3.0 COMPONENTS CXX GLOBAL)
endif()
if(TESSERA_MPI AND MPI_FOUND)
  add_library(tessera_mpi STATIC mpi.cpp mpi_channel.cpp)
  target_link_libraries(tessera_mpi PUBLIC tessera_formats MPI::MPI_CXX PRIVATE $<BUILD_INTERFACE:tessera_internal>)
endif()
