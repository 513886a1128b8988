-- From the checkout's root: build/release/bin/plait examples/toy/queries.sql

CREATE FUNCTION haversine FROM 'examples/toy/geo.toy';
CREATE TABLE cities AS SELECT * FROM (VALUES
  ('Lisbon', 38.72, -9.14), ('Nairobi', -1.29, 36.82), ('Tokyo', 35.68, 139.69)
) t(name, lat, lon);
SELECT a.name AS origin, b.name AS destination,
       round(haversine(a.lat, a.lon, b.lat, b.lon)) AS km
FROM cities a JOIN cities b ON a.name < b.name ORDER BY km;

CREATE FUNCTION quote FROM 'examples/toy/options.toy';
SELECT strike, round(quote(100, strike, 1, rate => 0.05, volatility => 0.2).call, 4) AS price
FROM (VALUES (90), (100), (110)) t(strike);

CREATE FUNCTION cosine FROM 'examples/toy/embeddings.toy';
CREATE TABLE words AS SELECT * FROM (VALUES
  ('cat', [0.9, 0.1, 0.3]), ('car', [0.1, 0.9, 0.2]), ('lynx', [0.7, 0.0, 0.6])
) t(word, embedding);
SELECT word FROM words ORDER BY cosine(embedding, [0.6, 0.0, 0.7]) DESC LIMIT 2;
