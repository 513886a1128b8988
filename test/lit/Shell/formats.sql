-- RUN: plait %s | FileCheck %s --check-prefix=BOX --match-full-lines --strict-whitespace
-- RUN: plait %s --format csv | FileCheck %s --check-prefix=CSV --match-full-lines
-- RUN: plait %s --format json | FileCheck %s --check-prefix=JSON --match-full-lines
-- RUN: plait %s --format jsonl | FileCheck %s --check-prefix=JSONL --match-full-lines
-- RUN: plait %s --format markdown | FileCheck %s --check-prefix=MD --match-full-lines

CREATE TABLE t (n DECIMAL(4,2), s TEXT, x DOUBLE, is_ok BOOLEAN);
INSERT INTO t VALUES (1.5, 'a,"b"|<i>', 'NaN', true), (-10, '', 0.25, false),
                     (NULL, '日本
', NULL, NULL);
SELECT * FROM t;
SELECT n, n FROM t WHERE n > 5;
SELECT 1 AS a, DATE '2024-02-29' AS a;

--      BOX:┌──────────────┬───────────┬────────┬─────────┐
-- BOX-NEXT:│            n │ s         │      x │ is_ok   │
-- BOX-NEXT:│ decimal(4,2) │ text      │ double │ boolean │
-- BOX-NEXT:├──────────────┼───────────┼────────┼─────────┤
-- BOX-NEXT:│         1.50 │ a,"b"|<i> │    NaN │ true    │
-- BOX-NEXT:│       -10.00 │           │   0.25 │ false   │
-- BOX-NEXT:│         NULL │ 日本\n    │   NULL │ NULL    │
-- BOX-NEXT:└──────────────┴───────────┴────────┴─────────┘
-- BOX-NEXT:3 rows
--      BOX:0 rows
--      BOX:1 row

-- CSV:      n,s,x,is_ok
-- CSV-NEXT: 1.50,"a,""b""|<i>",NaN,true
-- CSV-NEXT: -10.00,"",0.25,false
-- CSV-NEXT: ,"日本
-- CSV-NEXT: ",,
-- CSV-NEXT: n,n
-- CSV-NEXT: a,a
-- CSV-NEXT: 1,2024-02-29

-- JSON:      [{"n":1.50,"s":"a,\"b\"|<i>","x":"NaN","is_ok":true},
-- JSON-NEXT: {"n":-10.00,"s":"","x":0.25,"is_ok":false},
-- JSON-NEXT: {"n":null,"s":"日本\n","x":null,"is_ok":null}]
-- JSON-NEXT: []
-- JSON-NEXT: [{"a":1,"a_1":"2024-02-29"}]

-- JSONL:      {"n":1.50,"s":"a,\"b\"|<i>","x":"NaN","is_ok":true}
-- JSONL-NEXT: {"n":-10.00,"s":"","x":0.25,"is_ok":false}
-- JSONL-NEXT: {"n":null,"s":"日本\n","x":null,"is_ok":null}
-- JSONL-NEXT: {"a":1,"a_1":"2024-02-29"}

-- MD:      | n | s | x | is_ok |
-- MD-NEXT: |---:|---|---:|---|
-- MD-NEXT: | 1.50 | a,"b"\|\<i\> | NaN | true |
-- MD-NEXT: | -10.00 | | 0.25 | false |
-- MD-NEXT: | NULL | 日本\n | NULL | NULL |
-- MD-EMPTY:
-- MD-NEXT: | n | n |
