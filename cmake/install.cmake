# A package that may be moved after it is installed.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tessera)

# The target looks for libraries in the package's own folder, then where the build found them.
function(tessera_install target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${libraries};$ORIGIN/${libraries}/tessera" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN})
endfunction()

# The static and the shared targets have the same public names, and a user's project loads one kind.
function(tessera_install_library target export)
  set(includes INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS ${target} EXPORT ${export}-static ${includes})
  tessera_install(${target}_shared ${CMAKE_INSTALL_LIBDIR} EXPORT ${export}-shared ${includes})
endfunction()

if(TESSERA_CARRIES_CUDART)
  # In a folder of its own, so that it hides no other program's copy.
  install(FILES ${TESSERA_WHEEL_TOOLKIT}/lib/libcudart.so.13 DESTINATION ${CMAKE_INSTALL_LIBDIR}/tessera)
  # It takes hundreds of megabytes, so packages leave it out.
  install(FILES ${TESSERA_CUDA_WHEELS}/nvidia/nccl/lib/libnccl.so.2 DESTINATION ${CMAKE_INSTALL_LIBDIR}/tessera
          COMPONENT nccl EXCLUDE_FROM_ALL)
  target_link_libraries(tessera PRIVATE
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/tessera/libcudart.so.13>)
endif()
install(DIRECTORY include/tessera TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
tessera_install_library(tessera tessera)
tessera_install_library(tessera_formats tessera)
set(exports tessera-static tessera-shared)
if(TARGET tessera_mpi)
  tessera_install_library(tessera_mpi tessera-mpi)
  list(APPEND exports tessera-mpi-static tessera-mpi-shared)
endif()
foreach(export IN LISTS exports)
  install(EXPORT ${export} NAMESPACE tessera:: DESTINATION ${package_folder})
endforeach()

if(TARGET tessera_cli)
  # The program loads its MPI module from its own folder, so both lie aside and bin/ holds a link.
  set(program_folder ${CMAKE_INSTALL_LIBEXECDIR}/tessera)
  foreach(target IN ITEMS tessera_cli tessera_launcher)
    if(TARGET ${target})
      tessera_install(${target} ${program_folder} DESTINATION ${program_folder})
    endif()
  endforeach()
  file(RELATIVE_PATH program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tessera/tessera)
  file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/program-link SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/program-link TYPE BIN RENAME tessera)
endif()

set(default_kind static)
if(BUILD_SHARED_LIBS)
  set(default_kind shared)
endif()
configure_file(cmake/tessera-config.cmake.in package/tessera-config.cmake @ONLY)
# A program that asks for an earlier version compiles with this one.
write_basic_package_version_file(package/tessera-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/tessera-config.cmake
              ${PROJECT_BINARY_DIR}/package/tessera-config-version.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The tessera authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libhwy-dev, libgomp1, libisal-dev, libxxhash-dev")
  if(TESSERA_HAS_IMAGES)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libpng-dev, libjpeg-dev")
  endif()
  if(TESSERA_HAS_HDF5)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libhdf5-dev")
  endif()
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenmpi-dev, openmpi-bin")
  include(CPack)
endif()
