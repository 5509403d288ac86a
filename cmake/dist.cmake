# The target `dist`: one archive that runs wherever it is unpacked, given glibc and, for GPUs, the driver.
if(NOT BUILD_SHARED_LIBS OR NOT TESSERA_HAS_CUDA OR NOT TESSERA_DEVELOPER)
  message(FATAL_ERROR " the archive needs CUDA, the tests and a shared library; use the preset dist")
endif()

set(programs tessera_cli array_benchmark gpu_sweep kmeans_benchmark)
set(tests array_tests kmeans_tests rank_tests whole_tests)
set(libraries tessera_shared tessera_formats_shared)
set_target_properties(${libraries} ${programs} ${tests} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
foreach(target IN LISTS programs tests)
  # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
if(TESSERA_HAS_HDF5)
  # HDF5 is opened at run time, so only this link puts it and its own libraries in the archive.
  target_link_options(tessera_cli PRIVATE LINKER:--no-as-needed)
  target_link_libraries(tessera_cli PRIVATE $<LINK_ONLY:PkgConfig::tessera_hdf5>)
endif()

install(TARGETS ${libraries} ${programs} RUNTIME_DEPENDENCY_SET libraries LIBRARY DESTINATION lib)
install(TARGETS ${tests} RUNTIME_DEPENDENCY_SET libraries DESTINATION tests)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util|cudart)\\.so")
# By name, since the search above could find an older toolkit's.
file(REAL_PATH ${CUDA_cudart_LIBRARY} cudart)
install(FILES ${cudart} DESTINATION lib RENAME libcudart.so.${CUDAToolkit_VERSION_MAJOR})
if(TARGET tessera_launcher)
  # It takes the node's own MPI, and only under a launcher.
  set_target_properties(tessera_launcher PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tessera_launcher DESTINATION bin)
endif()
install(PROGRAMS scripts/gpu-check DESTINATION scripts)
install(DIRECTORY benchmarks DESTINATION . FILES_MATCHING PATTERN *.py PATTERN *.json PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION .)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION .)

set(name tessera-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
add_custom_target(dist
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${name}
  COMMAND ${CMAKE_COMMAND} --install . --prefix ${name} --strip > /dev/null
  # Some compilers' own libraries come with their debugging information.
  COMMAND find ${name}/lib -type f -regex ".*/lib\\(stdc..\\|gomp\\|gcc_s\\).*" -exec ${CMAKE_STRIP} {} +
  COMMAND ${CMAKE_COMMAND} -E tar cJf ${name}.partial ${name}
  COMMAND ${CMAKE_COMMAND} -E rename ${name}.partial ${name}.tar.xz
  COMMENT "Writing ${PROJECT_BINARY_DIR}/${name}.tar.xz" VERBATIM)
add_dependencies(dist ${programs} ${tests})
