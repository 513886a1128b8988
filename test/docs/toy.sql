CREATE TABLE trips AS SELECT 1 AS id, 51.5 AS lat1, -0.1 AS lon1, 48.9 AS lat2, 2.4 AS lon2;
