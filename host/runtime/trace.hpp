#pragma once

namespace tessera {

/// Marks its scope as an NVTX range in the domain "tessera". Without a profiler it costs two calls.
class traced {
 public:
  explicit traced(const char* phase);
  ~traced();
  traced(const traced&) = delete;
  traced& operator=(const traced&) = delete;
};

}  // namespace tessera
