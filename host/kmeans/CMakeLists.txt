target_sources(tessera PRIVATE
  batch.cpp centers.cpp checks.cpp clustering.cpp dataset.cpp fit.cpp frame.cpp lloyd.cpp predict.cpp
  sampling.cpp seeding.cpp)
