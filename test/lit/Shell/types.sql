-- RUN: plait --format jsonl %s | FileCheck %s --check-prefix=JSON
-- RUN: plait --format csv %s | FileCheck %s --check-prefix=CSV

SET TimeZone = 'Asia/Kolkata';
SELECT [1, NULL] AS l, {'m': MAP {'k': 'v'}} AS s, '{"a": [true]}'::JSON AS j,
       TIMESTAMPTZ '2024-01-01 00:00Z' AS t;

-- JSON: {"l":[1,null],"s":{"m":{"k":"v"}},"j":{"a": [true]},"t":"2024-01-01 05:30:00+05:30"}
-- CSV: "[1, NULL]",{'m': {k=v}},"{""a"": [true]}",2024-01-01 05:30:00+05:30
