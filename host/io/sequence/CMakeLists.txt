target_sources(tessera PRIVATE
  codec.cpp index.cpp java_data.cpp open.cpp reader.cpp table.cpp vector.cpp vector_file.cpp window.cpp
  writer.cpp)
