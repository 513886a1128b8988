-- RUN: plait --emit rel %s | FileCheck %s --check-prefix=REL
-- RUN: plait --emit operate %s | FileCheck %s --check-prefix=OPERATE
-- RUN: plait --emit mlir-llvm %s | FileCheck %s --check-prefix=MLIR-LLVM
-- RUN: plait --emit llvm < %s | FileCheck %s --check-prefix=LLVM
-- RUN: plait --emit asm < %s | FileCheck %s --check-prefix=ASM

CREATE TABLE t AS SELECT * FROM (VALUES (0), (2)) v(x);
-- This one fails if it runs.
SELECT sum(10 / x) FROM t;

-- REL: rel.
-- OPERATE: func.func @pipeline_0
-- MLIR-LLVM: llvm.func
-- LLVM: define
-- ASM: .text
