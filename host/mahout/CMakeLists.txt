target_sources(tessera PRIVATE
  classify.cpp clusters.cpp iterate.cpp measure.cpp points.cpp reservoir.cpp text.cpp writables.cpp)
