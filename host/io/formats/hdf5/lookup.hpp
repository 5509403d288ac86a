// These calls find the dataset of numbers behind a name such as "file.h5:/group/name".
#pragma once
#include "host/io/formats/hdf5/library.hpp"
#include "host/io/input_stream.hpp"

namespace tessera::io::hdf5 {

/// The dataset's name may be left out if the file has just one.
handle open_dataset(const input_stream& file);

/// In the order in which the axes are stored. Refuses anything but numbers.
array_shape shape_of(const input_stream& file, hid_t dataset);

}  // namespace tessera::io::hdf5
