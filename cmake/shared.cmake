# Links each static library's objects into a shared one too, which exports only what the public headers declare.
# The linker does the hiding, so that both kinds, the wheel and the archive of `make dist` use the same objects.

# This program lists the public names. It ends in .cc, since clang-tidy cannot read reflection.
add_executable(tessera_public_names EXCLUDE_FROM_ALL cmake/public_names.cc)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
if(TARGET tessera_mpi)
  target_link_libraries(tessera_public_names PRIVATE $<COMPILE_ONLY:MPI::MPI_CXX>)
else()
  list(FILTER headers EXCLUDE REGEX "/mpi\\.hpp$")
endif()
list(TRANSFORM headers PREPEND --include=)
target_include_directories(tessera_public_names PRIVATE include)
target_compile_options(tessera_public_names PRIVATE -freflection -O0 ${headers})
set_target_properties(tessera_public_names PROPERTIES CXX_STANDARD 26 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Adds NAME_shared, and the name tessera::PUBLIC_NAME for the kind that BUILD_SHARED_LIBS chooses.
# The further arguments are tessera's libraries that call private functions of this one.
function(tessera_add_shared name public_name)
  set(shared ${name}_shared)
  add_library(${shared} SHARED $<TARGET_OBJECTS:${name}>)
  # Before 1.0, each minor version may change the binary interface.
  set_target_properties(${shared} PROPERTIES
    OUTPUT_NAME ${name} LINKER_LANGUAGE CXX SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set_target_properties(${name} ${shared} PROPERTIES EXPORT_NAME ${public_name})
  target_link_options(${shared} PRIVATE LINKER:--no-undefined)
  if(NOT BUILD_SHARED_LIBS AND NOT TESSERA_INSTALL)
    set_target_properties(${shared} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  add_library(tessera::${public_name} ALIAS ${name}${kind})
  if(TESSERA_DIST)
    return() # The archive's tests call private functions, and share its one copy of the GPU's code.
  endif()

  set(script ${PROJECT_BINARY_DIR}/${name}.exports)
  set(archives ${name} ${ARGN})
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
  add_custom_command(OUTPUT ${script} DEPENDS cmake/version_script tessera_public_names ${name} ${ARGN} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env NM=${CMAKE_NM} ${PROJECT_SOURCE_DIR}/cmake/version_script
            $<TARGET_FILE:tessera_public_names> ${script} ${archives})
  target_sources(${shared} PRIVATE ${script})
  target_link_options(${shared} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${shared} PROPERTIES LINK_DEPENDS ${script})
endfunction()

set(kind "")
if(BUILD_SHARED_LIBS)
  set(kind _shared)
endif()

set(callers tessera_formats)
if(TARGET tessera_mpi)
  list(APPEND callers tessera_mpi)
  tessera_add_shared(tessera_mpi mpi)
  target_link_libraries(tessera_mpi_shared PUBLIC tessera_formats_shared MPI::MPI_CXX)
endif()

tessera_add_shared(tessera core ${callers})
target_link_libraries(tessera_shared PRIVATE ${TESSERA_CORE_LIBRARIES} $<$<BOOL:${TESSERA_HAS_CUDA}>:CUDA::cudart>)
foreach(property IN ITEMS INTERFACE_COMPILE_FEATURES INTERFACE_COMPILE_OPTIONS INTERFACE_INCLUDE_DIRECTORIES)
  get_property(value TARGET tessera PROPERTY ${property})
  set_property(TARGET tessera_shared PROPERTY ${property} "${value}")
endforeach()

tessera_add_shared(tessera_formats tessera)
target_link_libraries(tessera_formats_shared PUBLIC tessera_shared PRIVATE ${TESSERA_FORMAT_LIBRARIES})

# Tests and benchmarks link this, since they call private functions.
add_library(tessera_private INTERFACE)
target_link_libraries(tessera_private INTERFACE tessera_formats$<$<BOOL:${TESSERA_DIST}>:_shared> tessera_internal)
