if(TESSERA_HAS_HDF5)
  target_sources(tessera PRIVATE
    attributes.cpp dataset.cpp library.cpp lookup.cpp overlay.cpp packing.cpp reader.cpp virtual_sources.cpp writer.cpp)
else()
  target_sources(tessera PRIVATE absent.cpp)
endif()
