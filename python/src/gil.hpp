// The GIL, for threads that may outlive the interpreter. Before Python 3.14, a daemon thread that asks for it
// at exit is ended by unwinding its stack, which aborts the process in any destructor on the way.
#pragma once
#include <unistd.h>

#include <exception>
#include <functional>

#include <nanobind/nanobind.h>

namespace tessera::python {

[[noreturn]] inline void sleep_until_exit() {
  while (true) pause();
}

/// Calls `work`. If Python ends the thread in there, it sleeps until the process ends, as from 3.14 on.
[[gnu::noinline]] inline void outlast_python(const std::function<void()>& work) {
  struct sentry {
    int exceptions = std::uncaught_exceptions();
    bool returned = false;
    ~sentry() {
      if (!returned && std::uncaught_exceptions() == exceptions) sleep_until_exit();
    }
  } watch;
  work();
  watch.returned = true;
}

class without_gil {
 public:
  without_gil() = default;
  ~without_gil() {
    outlast_python([this] { PyEval_RestoreThread(state_); });
  }
  without_gil(const without_gil&) = delete;
  without_gil& operator=(const without_gil&) = delete;

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Calls `work`, on any thread.
inline void with_gil(const std::function<void()>& work) {
  if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) sleep_until_exit();
  struct holder {
    PyGILState_STATE before;
    ~holder() { PyGILState_Release(before); }
  };
  PyGILState_STATE before = {};
  outlast_python([&] { before = PyGILState_Ensure(); });
  const holder locked{before};
  outlast_python(work);
}

}  // namespace tessera::python
