#pragma once

#include "Expressions.h"
#include "plait/Dialect/Sql/IR/Invoke.h"

namespace mlir::operate {

/// The values of the column at a place of the current batch.
Value batchArray(Code &code, Value place);

/// The arguments and results of one `sql.invoke` for some rows, as the columns
/// that its kernel takes. They lie in the worker's workspace.
class KernelCall {
public:
  /// Gives the offset of so many new bytes of the workspace.
  using Reserve = function_ref<int64_t(int64_t bytes)>;

  /// For each argument that is a column of the batch already, its place there.
  using InPlace = ArrayRef<std::optional<int64_t>>;

  /// `workspace` is its address.
  KernelCall(Code &code, sql::InvokeOp op, int64_t capacity, Value workspace,
             Reserve reserve, InPlace inPlace = {});

  /// What each row adds to the workspace.
  static int64_t bytesPerRow(sql::InvokeOp op, InPlace inPlace);

  /// Makes the current row that at `slot`. Jumps to `isNull` where an argument
  /// is NULL or holds one.
  void storeArguments(ExpressionWriter &writer, Value slot, Block *isNull);
  /// Runs the kernel on the first `count` rows.
  void run(Value count);
  /// A `sql::ResultPart` of the row at `slot`, unless `null`.
  SqlValue loadPart(Value value, Value slot, Value null);

private:
  struct Column {
    int64_t entryBytes = 0;
    /// Of a column of addresses: the room that each row has, from `storage` on.
    int64_t rowBytes = 0;
    int64_t storage = 0;
    int64_t offset = 0;
    std::optional<int64_t> inPlace;
  };

  static SmallVector<Column> columnsOf(sql::InvokeOp op);
  void fillTable();
  Value at(int64_t offset, Value slot, int64_t size);
  Value checkedElements(const SqlValue &array, int64_t length, size_t position,
                        Value copy, Block *isNull);

  Code &code;
  sql::InvokeOp op;
  Value workspace;
  SmallVector<Column> columns;
  /// The offsets of the array of the columns' addresses, and of the scratch.
  int64_t table = 0;
  int64_t scratch = 0;
};

/// Calls users' functions from a row loop, many rows at a time.
///
/// Before an op whose expressions invoke one, the loop is cut by a *stage*. A
/// row evaluates the expressions as far as the call, so the same guards protect
/// it, and stores its arguments and the columns that are still needed. When the
/// batch ends or the stage is full, the kernel runs, and a new loop takes the
/// stored rows on in their order. Where every row of the batch comes to the
/// call, the kernel reads the batch's columns in place.
class Invocations {
public:
  /// Writes at the start of the pipeline's function.
  Invocations(Code &code, Row &row);

  /// Stages every call in `expressions`, which the next op evaluates in order,
  /// as conditions if `filters`. `live` are the columns read from here on.
  /// Points `nextRow` into the last new loop.
  void stageCalls(ValueRange expressions, bool filters,
                  const sql::ColumnSet &live, Block *&nextRow,
                  bool rowsMultiply);
  /// Empties the stages; for the end of a batch.
  void drain();
  /// For when the function is complete.
  void finish();

private:
  struct Stage {
    Block *run = nullptr;
    Block *drained = nullptr;
  };
  /// The call whose stage is being written.
  struct Target {
    sql::InvokeOp op;
    KernelCall *call = nullptr;
    /// The variable that counts the kernel's rows.
    Value count;
    /// Takes the row's slot, or -1.
    Block *stored = nullptr;
    bool hasOnePath = false;
    /// Whether no row can reach the call from the place being written.
    bool isPassed = false;
  };

  SqlValue write(ExpressionWriter &writer, Value part);
  SqlValue callForOneRow(ExpressionWriter &writer, Value part);
  bool takesWholeBatch(sql::InvokeOp op, ValueRange expressions, bool filters);
  sql::InvokeOp firstUnstaged(ValueRange expressions);
  void addStage(sql::InvokeOp op, ValueRange expressions, bool filters,
                const sql::ColumnSet &live, Block *&nextRow);
  void storeArguments(Target next, ValueRange expressions, bool filters,
                      Block *nextRow);
  void rebind(sql::ColumnAttr column, int64_t place, Value index,
              Block *before);
  int64_t reserve(int64_t bytes);

  Code &code;
  Row &row;
  Block *outermostHandler;
  LLVM::ConstantOp workspaceBytes;
  Value workspace;
  SmallVector<Stage> stages;
  std::optional<Target> target;
  /// The calls that the current op has staged, and the parts of their results
  /// for the current row.
  DenseSet<Operation *> staged;
  llvm::MapVector<Value, SqlValue> results;
  /// Whether a stage can fill before its batch ends.
  bool overflows = false;
};

} // namespace mlir::operate
