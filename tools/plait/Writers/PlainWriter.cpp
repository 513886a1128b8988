#include "Writer.h"

#include "plait/Support/Text.h"

namespace plait::shell {
namespace {

class PlainWriter final : public Writer {
public:
  explicit PlainWriter(Output &out) : out(out) {}

  void write(const Result &rows) override {
    for (size_t row = 0; row < rows.rowCount(); ++row) {
      out.text += printable(rows.value(row, 0).str());
      out.endLine();
    }
  }

private:
  Output &out;
};

} // namespace

std::unique_ptr<Writer> makePlainWriter(const WriterContext &context) {
  return std::make_unique<PlainWriter>(context.out);
}

} // namespace plait::shell
