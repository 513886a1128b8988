#pragma once

#include "plait/Catalog/Scan.h"
#include "plait/Dialect/Sql/IR/Sql.h"

namespace mlir::sql {

/// A condition in the form that scans can test.
struct ColumnFilter {
  ColumnAttr column;
  decltype(plait::ScanFilter::test) test;
};

/// The filter that keeps exactly the rows for which `condition` is true, if
/// there is one: `condition` must set a bare column, on the left, against
/// literals.
std::optional<ColumnFilter> matchScanFilter(Value condition);

} // namespace mlir::sql
