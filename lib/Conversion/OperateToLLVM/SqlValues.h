#pragma once

#include "Code.h"
#include "plait/Dialect/Operate/IR/RowLayout.h"

/// How generated code holds, stores, compares and hashes SQL values.
namespace mlir::operate {

/// A SQL value in registers.
struct SqlValue {
  plait::LogicalType type;
  /// Of `registerType`. Under a NULL it is arbitrary, except that a string is
  /// then empty, and so always safe to read.
  Value value;
  /// An `i1`, or nothing if the value cannot be NULL.
  Value null;
  /// Whether a string's bytes may die with the current batch.
  bool fleeting = false;
};

/// `i1` for a boolean. Any other integer-backed value is an `i64` if its range
/// allows, whatever its SQL type, and else an `i128`.
Type registerType(Code &code, plait::LogicalType type, const sql::Facts &facts);

/// Extends the narrower of two integers.
void matchWidths(Code &code, Value &a, Value &b);

Value isTrue(Code &code, const SqlValue &condition);

Value hasStatus(Code &code, Value status, plait::KernelStatus wanted);

/// Reads a `stored` value into a register of the given type.
Value loadPhysical(Code &code, plait::PhysicalType stored, Type type,
                   Value address);
void storePhysical(Code &code, plait::PhysicalType stored, Value value,
                   Value address);

/// Reads a `plait::Datum` into a register of the given type.
Value loadDatum(Code &code, Type type, Value address);
/// The values as an array of `plait::Datum` on the stack.
Value spillDatums(Code &code, ArrayRef<SqlValue> values);

SqlValue loadField(Code &code, const RowLayout::Field &field, Value row);
/// Copies a fleeting string's bytes, if they fit over those of `former`, which
/// such a call must have stored.
void storeField(Code &code, const RowLayout::Field &field, Value row,
                const SqlValue &value, Value former = {});

// These two take no notice of NULL.
Value areEqual(Code &code, const SqlValue &a, const SqlValue &b);
Value isLess(Code &code, const SqlValue &a, const SqlValue &b);
/// Whether both are NULL, or neither is and they are equal.
Value areSame(Code &code, const SqlValue &a, const SqlValue &b);

/// The row that an entry of a hash table points at.
Value rowOfEntry(Code &code, Value entry);

/// Keys that are the same have one hash, whatever their registers.
Value hashKeys(Code &code, ArrayRef<SqlValue> keys);

} // namespace mlir::operate
