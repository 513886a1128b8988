// RUN: plait-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{supports only a batch_size of 2048}}
  %0 = operate.scanInit {batch_size = 7 : i64, cols = [], table = "t"} : () -> !operate.scancontext
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{attribute 'batch_size' failed to satisfy constraint}}
  %0 = operate.scanInit {batch_size = 2048 : i32, cols = [], table = "t"} : () -> !operate.scancontext
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs one of join_fields and of join_keys for each join}}
  %0 = operate.scanInit {batch_size = 2048 : i64, cols = [], join_fields = array<i32: 1>, table = "t"} : () -> !operate.scancontext
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs both tested fields and their conditions}}
  %0 = operate.scanInit tests [] {
    %v0 = sql.column @c0 : !sql.text
    sql.yield %v0 : !sql.text
  } {batch_size = 2048 : i64, cols = [], table = "t"} : () -> !operate.scancontext
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has a condition that a scan cannot test}}
  %0 = operate.scanInit tests [] {
    %v0 = sql.column @c0 : !sql.boolean
    sql.yield %v0 : !sql.boolean
  } {batch_size = 2048 : i64, cols = [], table = "t"} : () -> !operate.scancontext
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has a value of '!sql.text' for}}
  %0 = operate.valuesInit [@x : !sql.bigint <>] rows [["a" : !sql.text]] : () -> !operate.scancontext
  return
}

// -----

func.func @f(%b: !operate.batch) {
  // expected-error @+1 {{one block that ends in a sql.yield of booleans}}
  %0 = operate.filter %b {
    %v0 = sql.column @c0 : !sql.text
    sql.yield %v0 : !sql.text
  } : (!operate.batch) -> !operate.batch
  return
}

// -----

func.func @f(%b: !operate.batch) {
  // expected-error @+1 {{has 0 values, not 1}}
  %0 = operate.map %b [@x : !sql.text] {
    sql.yield
  } : (!operate.batch) -> !operate.batch
  return
}

// -----

func.func @f(%b: !operate.batch) {
  // expected-error @+1 {{needs "n" to be a BIGINT}}
  %0 = operate.expand %b by @n : !sql.integer as @i : !sql.bigint {} : (!operate.batch) -> !operate.batch
  return
}

// -----

func.func @f(%b: !operate.batch) {
  // expected-error @+1 {{needs "r" to be a DOUBLE}}
  %0 = operate.draw %b as @r : !sql.real {} : (!operate.batch) -> !operate.batch
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%b: !operate.batch, %a: !operate.plainaggregatecontext<#s>) {
  // expected-error @+1 {{needs an accumulator for}}
  operate.plainAggregateSource(%b, %a) {
    %v0 = sql.column @c0 : !sql.bigint
    sql.yield %v0 : !sql.bigint
  } : !operate.plainaggregatecontext<#s>
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <> by sum]>
func.func @f(%b: !operate.batch, %a: !operate.buffercontext<#s>) {
  // expected-error @+1 {{allows no accumulator for}}
  operate.bufferSource(%b, %a) {
    %v0 = sql.column @c0 : !sql.bigint
    sql.yield %v0 : !sql.bigint
  } : !operate.buffercontext<#s>
  return
}

// -----

// expected-error @+3 {{a kernel, and nothing else, names a known aggregate}}
// expected-error @+2 {{failed to parse Operate_SlotsAttr}}
// expected-error @+1 {{failed to parse Operate_SchemaAttr}}
#s = #operate.schema<keys [] values [@x : !sql.bigint <> by kernel of "nope"]>

// -----

#s = #operate.schema<keys [@k : !sql.text <>] values []>
func.func @f(%w: index) {
  // expected-error @+1 {{has too many combinations of keys to be dense}}
  %0 = operate.groupAggregateInit(%w) {dense} -> !operate.groupaggregatecontext<#s>
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%j: !operate.hashjoincontext<#s>) {
  // expected-error @+1 {{needs a flagged join}}
  %0 = operate.hashJoinSink(%j : !operate.hashjoincontext<#s>) {marker = #sql<column @m : !sql.boolean>} -> !operate.scancontext
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%b: !operate.batch, %j: !operate.hashjoincontext<#s>) {
  // expected-error @+1 {{needs a flagged join}}
  %0 = operate.hashJoinProbe flag(%b, %j) keys {
    sql.yield
  } where {
    sql.yield
  } : (!operate.batch, !operate.hashjoincontext<#s>) -> !operate.batch
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%b: !operate.batch, %j: !operate.hashjoincontext<#s>) {
  // expected-error @+1 {{needs a marker}}
  %0 = operate.hashJoinProbe mark(%b, %j) keys {
    sql.yield
  } where {
    sql.yield
  } : (!operate.batch, !operate.hashjoincontext<#s>) -> !operate.batch
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%b: !operate.batch, %j: !operate.hashjoincontext<#s>) {
  // expected-error @+1 {{needs a condition to test}}
  %0 = operate.hashJoinProbe any(%b, %j) marker @m : !sql.boolean keys {
    sql.yield
  } where {
    sql.yield
  } : (!operate.batch, !operate.hashjoincontext<#s>) -> !operate.batch
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%b: !operate.batch, %j: !operate.hashjoincontext<#s>) {
  // expected-error @+1 {{needs one key and no condition}}
  %0 = operate.hashJoinProbe in(%b, %j) marker @m : !sql.boolean keys {
    sql.yield
  } where {
    sql.yield
  } : (!operate.batch, !operate.hashjoincontext<#s>) -> !operate.batch
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%w: index) {
  // expected-error @+1 {{finds no}}
  %0 = operate.bufferInit(%w) {order = #operate<orders [@y : !sql.text descending false nulls_first false]>} -> !operate.buffercontext<#s>
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%w: index) {
  // expected-error @+1 {{groups rows by 1 of 0 columns}}
  %0 = operate.bufferInit(%w) {per = 1 : i64} -> !operate.buffercontext<#s>
  return
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @f(%w: index) {
  // expected-error @+1 {{needs a computed slot for each call}}
  %0 = operate.windowInit(%w) {calls = #sql<windows []>, order = #operate<orders []>, partition = 0 : i64} -> !operate.buffercontext<#s>
  return
}

// -----

operate.plan {
  // expected-error @+1 {{finds no function @p}}
  %0 = operate.run @p() rows 1 : () -> !operate.batch
  operate.result %0 [] : !operate.batch
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
func.func @p(%w: index) -> !operate.batch {
  %scan = operate.valuesInit [] rows [] : () -> !operate.scancontext
  %b = operate.scanNext(%scan) : (!operate.scancontext) -> !operate.batch
  return %b : !operate.batch
}
operate.plan {
  // expected-error @+1 {{does not fit}}
  %0 = operate.run @p() rows 1 : () -> !operate.buffercontext<#s>
  operate.result %0 [] : !operate.buffercontext<#s>
}

// -----

func.func @p(%w: index) -> !operate.batch {
  %scan = operate.valuesInit [] rows [] : () -> !operate.scancontext
  %b = operate.scanNext(%scan) : (!operate.scancontext) -> !operate.batch
  return %b : !operate.batch
}
operate.plan {
  // expected-error @+1 {{starts no aggregation to merge}}
  %0 = operate.run @p() rows 1 merge @p : () -> !operate.batch
  operate.result %0 [] : !operate.batch
}

// -----

#s = #operate.schema<keys [] values []>
func.func @p(%w: index) -> !operate.plainaggregatecontext<#s> {
  %a = operate.plainAggregateInit(%w) -> !operate.plainaggregatecontext<#s>
  %scan = operate.valuesInit [] rows [] : () -> !operate.scancontext
  %b = operate.scanNext(%scan) : (!operate.scancontext) -> !operate.batch
  return %a : !operate.plainaggregatecontext<#s>
}
operate.plan {
  // expected-error @+1 {{needs a function that merges two states}}
  %a = operate.run @p() rows 1 : () -> !operate.plainaggregatecontext<#s>
  %0 = operate.run @p() rows 1 : () -> !operate.batch
  operate.result %0 [] : !operate.batch
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
operate.plan {
  %0 = operate.run @p() rows 1 : () -> !operate.buffercontext<#s>
  // expected-error @+1 {{must name the first columns of its buffer}}
  operate.result %0 [@y : !sql.text <>] : !operate.buffercontext<#s>
}

// -----

// expected-error @+1 {{must hold operate.run ops, then an operate.result}}
operate.plan {
  %0 = builtin.unrealized_conversion_cast to !operate.batch
  operate.result %0 [] : !operate.batch
}

// -----

#s = #operate.schema<keys [] values [@x : !sql.bigint <>]>
operate.plan {
  %0 = operate.run @p() rows 1 : () -> !operate.buffercontext<#s>
  // expected-error @+1 {{needs a round from one buffer like its seed to another}}
  %1 = operate.iterate %0 : !operate.buffercontext<#s> {
    operate.next %0 : !operate.buffercontext<#s>
  }
  operate.result %1 [] : !operate.buffercontext<#s>
}

// -----

// expected-error @+1 {{must take its batches from one source}}
func.func @p() -> !operate.batch {
  %0 = builtin.unrealized_conversion_cast to !operate.batch
  return %0 : !operate.batch
}
operate.plan {
  %0 = operate.run @p() rows 1 : () -> !operate.batch
  operate.result %0 [] : !operate.batch
}

// -----

func.func @p(%w: index) -> !operate.batch {
  %scan = operate.valuesInit [] rows [] : () -> !operate.scancontext
  // expected-error @+1 {{gives a batch that is used twice}}
  %b = operate.scanNext(%scan) : (!operate.scancontext) -> !operate.batch
  %0 = operate.filter %b {
    sql.yield
  } : (!operate.batch) -> !operate.batch
  return %b : !operate.batch
}
operate.plan {
  %0 = operate.run @p() rows 1 : () -> !operate.batch
  operate.result %0 [] : !operate.batch
}

// -----

#s = #operate.schema<keys [@k : !sql.text <not_null>] values []>
func.func @f(%j: !operate.hashjoincontext<#s>) {
  // expected-error @+1 {{cannot filter by key 0}}
  %0 = operate.scanInit(%j) {batch_size = 2048 : i64, cols = [], join_fields = array<i32: 0>, join_keys = array<i32: 0>, table = "t"} : (!operate.hashjoincontext<#s>) -> !operate.scancontext
  return
}
