-- RUN: plait --emit rel %s | FileCheck %s --implicit-check-not=sql.cast

-- A literal takes its column's type, so that a scan can apply the comparison.
CREATE TABLE t AS
SELECT s::smallint, d::decimal(15,2), day::date, r::real
FROM (VALUES (1, 1, '1990-01-01', 0), (900, 900, '2030-01-01', 1)) v(s, d, day, r);

SELECT s FROM t
WHERE 7 < s AND d < 24.999 AND r <> 0.5 AND s IN (8, 9.0, 9.5, '10')
  AND day <= DATE '1998-12-01' - INTERVAL '90' DAY;

-- CHECK-DAG: sql.constant "7" : !sql.smallint
-- CHECK-DAG: sql.compare gt {{.*}} : !sql.smallint, !sql.smallint
-- CHECK-DAG: sql.constant "24.99" : !sql.decimal<15, 2>
-- CHECK-DAG: sql.compare le {{.*}} : !sql.decimal<15, 2>, !sql.decimal<15, 2>
-- CHECK-DAG: sql.constant "0.5" : !sql.real
-- CHECK-DAG: sql.in {{.*}} ["8" : !sql.smallint, "9" : !sql.smallint, "10" : !sql.smallint]
-- CHECK-DAG: sql.constant "1998-09-02" : !sql.date
