# Compilers and libraries for users without root. docs/installing.md has the commands.
name: tessera
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=16
  - cmake>=4.4
  - ninja
  - pkg-config
  - libhwy
  - xxhash
  - isa-l
  - hdf5
  - libpng
  - libjpeg-turbo
  - zlib
  - cli11
  - nlohmann_json
  - python>=3.10
  - pip
  - scikit-learn
