#include "host/comm/failure.hpp"

#include <tessera/ranks.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

failure described(failure::kind type, std::string_view message) {
  failure result{type};
  message.copy(result.message, sizeof result.message - 1);
  return result;
}

std::exception_ptr exception_of(failure::kind type, const std::string& message) {
  switch (type) {
    case failure::kind::input: return std::make_exception_ptr(input_error(message));
    case failure::kind::file: return std::make_exception_ptr(file_error(message));
    case failure::kind::device: return std::make_exception_ptr(device_error(message));
    case failure::kind::memory: return std::make_exception_ptr(memory_error(message));
    case failure::kind::cancelled: return std::make_exception_ptr(cancelled(message));
    default: return std::make_exception_ptr(rank_error(message));
  }
}

}  // namespace

failure failure::of(const std::exception_ptr& problem) {
  try {
    std::rethrow_exception(problem);
  } catch (const input_error& cause) {
    return described(kind::input, cause.what());
  } catch (const file_error& cause) {
    return described(kind::file, cause.what());
  } catch (const device_error& cause) {
    return described(kind::device, cause.what());
  } catch (const memory_error& cause) {
    return described(kind::memory, cause.what());
  } catch (const cancelled& cause) {
    return described(kind::cancelled, cause.what());
  } catch (const rank_error& cause) {
    return described(kind::lost_rank, cause.what());
  } catch (const std::bad_alloc&) {
    return described(kind::memory, "out of host memory");
  } catch (const std::exception& cause) {
    return described(kind::foreign, cause.what());
  } catch (...) {
    return described(kind::foreign, "an exception of unknown type");
  }
}

std::exception_ptr failure::on_rank(int rank, int ranks) const {
  const std::string place = formatted(" (on rank {} of {})", rank, ranks);
  return exception_of(type, std::string_view(message).ends_with(place) ? message : message + place);
}

}  // namespace tessera
