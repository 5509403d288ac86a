find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS src/arrays.cpp src/clustering.cpp src/filters.cpp src/module.cpp
                    src/rows.cpp)
target_link_libraries(_core PRIVATE tessera::tessera)
# The module's copy of the library must not meet another in the same process.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../nvidia/nccl/lib"
                                      INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core DESTINATION tessera)
if(TESSERA_CARRIES_CUDART)
  install(FILES ${TESSERA_WHEEL_TOOLKIT}/lib/libcudart.so.13 DESTINATION tessera)
endif()
