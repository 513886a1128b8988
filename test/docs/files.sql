CREATE TABLE trips AS SELECT 2026 AS year, 1 AS month, 12.5::DOUBLE AS fare;
COPY trips TO 'trips/2026/01.parquet';
