-- sessions by gap
SELECT sum(CASE WHEN gap > INTERVAL '30 minutes' OR gap IS NULL THEN 1 ELSE 0 END) FROM (SELECT happened - lag(happened) OVER (PARTITION BY user_id ORDER BY happened) AS gap FROM events WHERE device = 'tablet');
-- funnel
SELECT count(carted), count(*) FILTER (bought > carted) FROM (SELECT min(happened) FILTER (kind = 'cart') AS carted, max(happened) FILTER (kind = 'purchase') AS bought FROM events GROUP BY user_id);
-- cohorts
SELECT year(joined), month(happened), count(DISTINCT user_id) FROM events JOIN users USING (user_id) WHERE kind = 'login' GROUP BY ALL ORDER BY 1, 2;
-- moving average
SELECT day, avg(total) OVER (ORDER BY day ROWS 6 PRECEDING) FROM (SELECT happened::DATE AS day, sum(amount) AS total FROM events GROUP BY 1) ORDER BY 1;
-- host by split_part
SELECT split_part(url, '/', 3) AS host, count(*) FROM events GROUP BY 1 ORDER BY 1;
-- regexp_extract
SELECT regexp_extract(url, 'utm_source=([a-z]+)', 1) AS source, count(*) FROM events WHERE kind = 'search' GROUP BY 1 ORDER BY 1;
-- ILIKE
SELECT count(*) FROM events WHERE url ILIKE '%Garden%Item=1%';
-- length of text
SELECT kind, avg(length(url)), max(length(referrer)) FROM events GROUP BY 1 ORDER BY 1;
-- upper and concat
SELECT upper(device) || ':' || lower(country) AS tag, count(*) FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
-- histogram
SELECT floor(ln(milliseconds)) AS bin, count(*) FROM events GROUP BY 1 ORDER BY 1;
-- weekday and hour
SELECT extract(dow FROM happened) AS d, extract(hour FROM happened) AS h, count(*) FROM events GROUP BY 1, 2 ORDER BY 1, 2;
-- strftime
SELECT strftime(happened, '%Y-%m-%d') AS day, count(*) FROM events WHERE status = 404 GROUP BY 1 ORDER BY 1;
-- ROLLUP
SELECT country, device, kind, count(*), sum(amount) FROM events GROUP BY ROLLUP (country, device, kind) ORDER BY 4 DESC, 1, 2, 3 LIMIT 50;
-- conditional sums
SELECT country, sum(CASE WHEN status >= 500 THEN 1 ELSE 0 END), sum(CASE WHEN kind = 'refund' THEN -amount ELSE amount END), avg(CASE WHEN device = 'phone' THEN score END) FROM events GROUP BY 1 ORDER BY 1;
-- spread
SELECT kind, round(stddev(milliseconds), 3), round(corr(milliseconds, score), 6) FROM events GROUP BY 1 ORDER BY 1;
-- three distinct counts
SELECT device, count(DISTINCT user_id), count(DISTINCT referrer), count(DISTINCT status) FROM events GROUP BY 1 ORDER BY 1;
-- top 3 per group
SELECT country, event_id FROM events QUALIFY row_number() OVER (PARTITION BY country ORDER BY score DESC, event_id) <= 3 ORDER BY 1, 2;
-- DISTINCT ON
SELECT count(*), sum(event_id) FROM (SELECT DISTINCT ON (session_id) event_id FROM events ORDER BY session_id, event_id);
-- above the group's mean
SELECT count(*) FROM events e WHERE milliseconds > (SELECT 3 * avg(milliseconds) FROM events o WHERE o.country = e.country);
-- share of the total
SELECT max(share) FROM (SELECT amount / sum(amount) OVER (PARTITION BY country) AS share FROM events WHERE amount IS NOT NULL);
-- self-join in a session
SELECT count(*) FROM events a JOIN events b USING (session_id) WHERE a.kind = 'refund' AND b.kind = 'purchase' AND a.status = 500 AND b.status = 503 AND b.happened < a.happened;
-- join on text
SELECT count(*) FROM events JOIN (SELECT DISTINCT url FROM events WHERE status = 503 AND kind = 'refund') USING (url);
-- ASOF join
SELECT count(*), max(p.happened - l.happened) FROM (FROM events WHERE kind = 'purchase') p ASOF JOIN (FROM events WHERE kind = 'login') l ON p.user_id = l.user_id AND p.happened >= l.happened;
-- LEFT JOIN and count
SELECT n, count(*) FROM (SELECT count(event_id) AS n FROM users LEFT JOIN events USING (user_id) GROUP BY users.user_id) GROUP BY 1 ORDER BY 1 LIMIT 20;
-- EXCEPT
SELECT count(*) FROM (SELECT user_id FROM events WHERE kind = 'cart' EXCEPT SELECT user_id FROM events WHERE kind = 'purchase');
-- NOT IN
SELECT count(*) FROM events WHERE user_id NOT IN (SELECT user_id FROM users WHERE plan = 'free');
-- string_agg
SELECT max(length(path)) FROM (SELECT string_agg(kind, '>') AS path FROM events WHERE status = 302 GROUP BY session_id);
-- deep OFFSET
SELECT event_id, url FROM events ORDER BY score, event_id LIMIT 5 OFFSET 50000;
-- one day
SELECT kind, count(*) FROM events WHERE happened >= DATE '2026-02-10' AND happened < DATE '2026-02-11' GROUP BY 1 ORDER BY 1;
-- mode and approximate count
SELECT device, mode(status), approx_count_distinct(session_id) > 0 FROM events GROUP BY 1 ORDER BY 1;
