-- The form that the interface promises, and that each stage reprints exactly.
-- RUN: plait --emit operate %s > %t.operate
-- RUN: FileCheck %s < %t.operate
-- RUN: plait-opt %t.operate | diff - %t.operate
-- RUN: plait --emit rel %s > %t.rel
-- RUN: plait-opt %t.rel | diff - %t.rel
-- RUN: plait --emit mlir-llvm %s > %t.llvm
-- RUN: plait-opt %t.llvm | diff - %t.llvm

-- The passes of plait-opt lead from each stage to the next.
-- RUN: plait-opt %t.rel --convert-rel-to-operate | diff - %t.operate
-- RUN: plait-opt %t.operate --operate-push-filters | FileCheck %s --check-prefix=PUSHED
-- RUN: plait-opt %t.operate --operate-push-filters --convert-operate-to-llvm | diff - %t.llvm

CREATE TABLE sales AS SELECT * FROM (VALUES (1, 2.50, 'a'), (9, 4.00, 'b'), (5, 1.00, 'c')) v(units, price, shop);
SELECT sum(units * price) FROM sales WHERE shop <> 'a';

-- CHECK:      func.func @pipeline_0(%[[WORKER:.*]]: index) -> !operate.plainaggregatecontext<#schema> {
-- CHECK-NEXT:   %agg = operate.plainAggregateInit(%[[WORKER]]) -> !operate.plainaggregatecontext
-- CHECK-NEXT:   %scan = operate.scanInit {batch_size = 2048 : i64, cols = [{{.*}}], table = "sales"} : () -> !operate.scancontext
-- CHECK-NEXT:   scf.while : () -> () {
-- CHECK-NEXT:     %more = operate.check_hasMoreBatch(%scan) : (!operate.scancontext) -> i1
-- CHECK-NEXT:     scf.condition(%more)
-- CHECK-NEXT:   } do {
-- CHECK-NEXT:     %batch = operate.scanNext(%scan) : (!operate.scancontext) -> !operate.batch
-- CHECK-NEXT:     %kept = operate.filter %batch {
-- CHECK:          } : (!operate.batch) -> !operate.batch
-- CHECK-NEXT:     operate.plainAggregateSource(%kept, %agg) {
-- CHECK:            sql.mul
-- CHECK:          scf.yield
-- CHECK-NEXT:   }
-- CHECK-NEXT:   operate.scanDestroy(%scan) : (!operate.scancontext) -> ()
-- CHECK-NEXT:   return %agg : !operate.plainaggregatecontext
-- CHECK:      func.func @pipeline_1(%agg: !operate.plainaggregatecontext<#schema>) -> !operate.batch {
-- CHECK-NEXT:   %result = operate.plainAggregateSink(%agg
-- CHECK-NEXT:   return %result : !operate.batch

-- The scan tests the shop, and no longer delivers it.
-- PUSHED:      operate.scanInit tests [<@shop
-- PUSHED:        sql.compare ne
-- PUSHED:      cols = [#operate.field<@units {{[^#]*}}#operate.field<@price {{[^#]*}}], table
-- PUSHED-NOT:  operate.filter
