COPY (SELECT i AS o_orderkey, 'note ' || i AS o_comment FROM range(1000) r(i)) TO 'orders.parquet';
