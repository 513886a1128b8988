#include "Session.h"
#include "plait/Formats/ArrowInterop.h"
#include "plait/Frontend/Sql/FunctionNames.h"

namespace plait {

/// Runs all statements but the last, and gives that one, if there is any.
static std::optional<Connection::State::Call>
runUpToLast(Connection::State &state, Script script) {
  std::vector<Connection::State::Call> calls = state.parse(std::move(script));
  if (calls.empty())
    return std::nullopt;
  for (size_t i = 0; i + 1 < calls.size(); ++i)
    for (Stream rows = state.start(std::move(calls[i])); rows.next();) {
    }
  return std::move(calls.back());
}

std::string_view version() { return PLAIT_VERSION; }

Connection::Connection(const Options &options)
    : state(std::make_shared<State>(options)) {}
Connection::Connection(Connection &&) noexcept = default;
Connection &Connection::operator=(Connection &&) noexcept = default;
Connection::~Connection() = default;

Result Connection::sql(std::string_view text, std::vector<Value> parameters) {
  auto last = runUpToLast(*state, {std::string(text), std::move(parameters)});
  return (last ? state->start(std::move(*last), UINT64_MAX) : stream(""))
      .rest();
}

Stream Connection::stream(std::string_view text,
                          std::vector<Value> parameters) {
  auto last = runUpToLast(*state, {std::string(text), std::move(parameters)});
  return last ? state->start(std::move(*last))
              : Stream(std::make_shared<Stream::State>());
}

void Connection::run(const Script &script,
                     const std::function<void(Stream &)> &consume) {
  for (State::Call &call : state->parse(script)) {
    Stream rows = state->start(std::move(call));
    consume(rows);
  }
}

std::string Connection::emit(const Script &script, Stage stage) {
  auto last = runUpToLast(*state, script);
  if (!last)
    throw Error("there is no statement to print the code of");
  return state->emit(std::move(*last), stage);
}

void Connection::registerArrow(const std::string &name,
                               ArrowArrayStream *stream) {
  const std::shared_ptr<const Table> table = formats::importArrow(stream);
  constexpr auto kKind = engine::Namespace::Entry::Kind::Registered;
  state->update([&](engine::Namespace &names) {
    if (names.mayCreate({name, {}}, kKind, frontend::OnConflict::Replace))
      names.put({name, kKind, table});
  });
}

void Connection::setTableFinder(TableFinder finder) {
  state->update(
      [&](engine::Namespace &names) { names.finder = std::move(finder); });
}

void Connection::setCluster(std::shared_ptr<cluster::Scheduler> scheduler) {
  state->scheduler = std::move(scheduler);
}

void Connection::cancel() noexcept { ++state->cancellations; }

double Connection::progress() const noexcept { return state->progress; }

std::vector<std::string> Connection::functionNames() const {
  std::vector<std::string> names = frontend::builtinFunctionNames();
  for (std::string &name : state->functionNames())
    names.push_back(std::move(name));
  return names;
}

} // namespace plait
