-- DuckDB runs this, with `size` set to the number of events. Every value comes
-- from a hash of the row's number, so each run gives the same tables.
CREATE MACRO chance(i, salt) AS hash(i * 64 + salt) / 18446744073709551616.0;
-- Low numbers are far more likely than high ones.
CREATE MACRO skewed(i, salt, most) AS floor(pow(most, chance(i, salt)))::BIGINT;
CREATE MACRO sparse(n) AS (hash(n) >> 2)::BIGINT;
CREATE MACRO word(n) AS
  ['news', 'sport', 'shop', 'travel', 'video', 'search', 'music', 'garden',
   'help', 'account', 'recipes', 'weather', 'offers'][(hash(n) % 13)::INT + 1];

CREATE TABLE users AS
SELECT sparse(i) AS user_id,
  'user' || i || '@' || word(i) || '.example' AS email,
  ['free', 'basic', 'plus', 'team', 'campus'][skewed(i, 1, 6)] AS plan,
  DATE '2019-01-01' + (chance(i, 2) * 2500)::INT AS joined,
  CASE WHEN chance(i, 3) < 0.8 THEN (16 + chance(i, 4) * 60)::INT END AS age
FROM range(1, getvariable('size') // 8) t(i)
WHERE chance(i, 5) < 0.9;

CREATE TABLE events AS
WITH drawn AS (
  SELECT i,
    CASE WHEN chance(i, 6) < 0.5 THEN skewed(i, 7, getvariable('size') // 5)
      ELSE (chance(i, 7) * getvariable('size') / 5)::BIGINT END AS person,
    skewed(i, 8, getvariable('size') // 2) AS page
  FROM range(getvariable('size')) t(i))
SELECT i AS event_id,
  TIMESTAMP '2026-01-01' + to_microseconds(
    (7776e9 * i / getvariable('size') + chance(i, 9) * 6e8)::BIGINT) AS happened,
  CASE WHEN chance(i, 10) < 0.93 THEN sparse(person) END AS user_id,
  sparse(person * 1000 + i * 12 // getvariable('size')) AS session_id,
  ['view', 'scroll', 'click', 'search', 'play', 'cart', 'login', 'purchase',
   'refund'][skewed(i, 11, 10)] AS kind,
  'https://' || word(page % 40) || (page % 40) || '.example/' || word(page) || '/'
    || substr(md5(page::TEXT), 1, (8 + page % 24)::INT)
    || CASE WHEN page % 3 = 0 THEN '?utm_source=' || word(page + 1) || '&item=' || page
      ELSE '' END AS url,
  CASE WHEN chance(i, 12) < 0.35
    THEN 'https://' || word(skewed(i, 13, 5000)) || skewed(i, 13, 5000) || '.example/'
    END AS referrer,
  CASE WHEN chance(i, 14) < 0.98
    THEN chr(65 + (skewed(person, 15, 200) % 26)::INT)
      || chr(65 + (skewed(person, 15, 200) // 26)::INT) END AS country,
  ['phone', 'laptop', 'tablet', 'television'][skewed(person, 16, 5)] AS device,
  [200, 304, 302, 404, 500, 503][skewed(i, 17, 7)]::SMALLINT AS status,
  CASE WHEN chance(i, 18) < 0.9 THEN skewed(i, 19, 60000)::INT END AS milliseconds,
  CASE WHEN skewed(i, 11, 10) >= 8 THEN (pow(900, chance(i, 20)))::DECIMAL(10, 2)
    END AS amount,
  chance(i, 21) AS score
FROM drawn;
