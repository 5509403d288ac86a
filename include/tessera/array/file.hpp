#pragma once
#include <filesystem>

#include <tessera/array/array.hpp>

namespace tessera {

/// Reads a file of any format, or "file.h5:/name", into host memory. A text is refused if `read_table` would
/// give a note on it.
/// An image is turned as its Exif data says. HDF5's packed values are unpacked, with NaN for missing ones.
/// Where it can, the array maps the file, which must then not shrink. Throws `file_error`.
/// An image has the shape (rows, columns) if it is gray, and (rows, columns, channels) otherwise.
any_array load_array(const std::filesystem::path& path);

/// Writes the format that the name tells. The file appears whole or not at all. Throws `file_error`, also if
/// the format lacks the element type or has too few axes.
/// PNG takes uint8 or uint16 of shape (rows, columns), or (rows, columns, 1 to 4 channels).
void save_array(const std::filesystem::path& path, const any_array& values);

}  // namespace tessera
