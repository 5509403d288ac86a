target_sources(tessera PRIVATE by_key.cpp halo.cpp moves.cpp reductions.cpp shards.cpp transpose.cpp)
