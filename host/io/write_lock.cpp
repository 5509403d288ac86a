#include "host/io/write_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <tessera/error.hpp>

#include "host/io/file_stamp.hpp"
#include "host/runtime/atomic_file.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

write_lock::write_lock(const std::filesystem::path& folder, std::string_view name, if_taken then)
    : path_(folder / temporary_name(formatted("{:016x}", checksum(name.data(), name.size())))) {
  const std::string place = name.empty() ? folder : folder / name;
  while (true) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);
    if (descriptor_ < 0)
      throw file_error(place_of({.file = place}), formatted("cannot write: {}", std::strerror(errno)));
    const int how = then == if_taken::wait ? LOCK_EX : LOCK_EX | LOCK_NB;
    const bool taken = TEMP_FAILURE_RETRY(flock(descriptor_, how)) != 0 && errno == EWOULDBLOCK;
    // The last holder removes the file, and a lock on that one would guard nothing.
    if (!taken && file_stamp(descriptor_) == file_stamp(path_)) return;
    close(descriptor_);
    if (taken)
      throw file_error(place_of({.file = place}),
                       "another run is writing here; wait, or choose another output");
  }
}

write_lock::~write_lock() {
  unlink(path_.c_str());
  close(descriptor_);
}

bool lock_for_reading(int descriptor) {
  return flock(descriptor, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace tessera::io
