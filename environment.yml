# Compilers and libraries for users without root. docs/installing.md has the commands.
name: tessera
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=13
  - cmake>=3.25
  - ninja
  - pkg-config
  - libhwy
  - fmt
  - xxhash
  - isa-l
  - hdf5
  - cli11
  - nlohmann_json
  - python>=3.10
  - pip
  - scikit-learn
