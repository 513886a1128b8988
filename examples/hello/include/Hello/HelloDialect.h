#pragma once

#include "mlir/IR/Dialect.h"

#include "Hello/HelloOpsDialect.h.inc"
