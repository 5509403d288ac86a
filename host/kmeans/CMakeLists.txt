target_sources(tessera PRIVATE
  centers.cpp checkpoint.cpp checks.cpp clustering.cpp dataset.cpp download.cpp entry.cpp fit.cpp frame.cpp
  greedy.cpp
  label_store.cpp lloyd.cpp loader.cpp memory_plan.cpp metric.cpp moments.cpp predict.cpp sampling.cpp
  seeding.cpp survey.cpp)
target_sources(tessera PRIVATE agreement.cpp several_gpus.cpp)
