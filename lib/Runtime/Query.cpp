#include "plait/Runtime/Query.h"

namespace plait::runtime {

void CancelWatch::throwIfCancelled() const {
  if (isCancelled())
    throw Error("the statement was cancelled");
}

Query::Query(std::shared_ptr<MemoryAccount> connectionMemory,
             CancelWatch cancel, unsigned workers)
    : account(std::make_shared<MemoryAccount>(std::move(connectionMemory))),
      cancel(cancel) {
  for (unsigned worker = 0; worker < workers; ++worker)
    arenas.push_back({Arena(*account)});
}

void Query::fail(const Error &error) noexcept {
  const std::scoped_lock lock(mutex);
  if (!firstError)
    firstError = error;
  failed = true;
}

void Query::failWithCurrentException() noexcept { fail(currentError()); }

void Query::throwIfStopped() {
  cancel.throwIfCancelled();
  if (!failed)
    return;
  const std::scoped_lock lock(mutex);
  throw Error(*firstError);
}

Error currentError() {
  try {
    throw;
  } catch (const Error &error) {
    return error;
  } catch (const std::bad_alloc &) {
    return Error("out of memory");
  } catch (const std::exception &exception) {
    return Error(exception.what());
  }
}

} // namespace plait::runtime
