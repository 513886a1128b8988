-- What the facts of a table save in the generated code.
-- RUN: split-file %s %t
-- RUN: plait --emit mlir-llvm %t/narrow | FileCheck %t/narrow --implicit-check-not=i128 --implicit-check-not=overflow
-- RUN: plait --emit mlir-llvm %t/wide | FileCheck %t/wide

-- Literals are operands, so these two share their code.
-- RUN: plait --emit llvm %t/one > %t/one.ll
-- RUN: plait --emit llvm %t/other | diff - %t/one.ll

//--- narrow
CREATE TABLE t AS SELECT * FROM (VALUES (1.25::decimal(18,2), 3.00::decimal(18,2)), (2, 4)) v(a, b);
SELECT sum(a * b) FROM t;
-- CHECK: llvm.load %{{.*}} -> i16
-- CHECK: llvm.mul %{{.*}} : i64

//--- wide
CREATE TABLE t AS SELECT * FROM (VALUES (9000000000000000000, 3), (2, NULL)) v(a, b);
SELECT sum(a * b) FROM t;
-- CHECK: llvm.intr.smul.with.overflow
-- CHECK: llvm.add %{{.*}} : i128

//--- one
CREATE TABLE t AS SELECT * FROM (VALUES (1, 'x'), (90, 'y')) v(a, s);
SELECT s || 'a suffix' FROM t WHERE a + 2 > 30;

//--- other
CREATE TABLE t AS SELECT * FROM (VALUES (1, 'x'), (90, 'y')) v(a, s);
SELECT s || 'a much longer suffix' FROM t WHERE a + 7 > 41;
