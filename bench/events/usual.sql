-- few groups
SELECT kind, device, count(*) AS n, avg(milliseconds), sum(amount) FROM events GROUP BY ALL ORDER BY 1, 2;
-- by hour
SELECT date_trunc('hour', happened) AS hour, count(*), max(milliseconds) FROM events GROUP BY 1 ORDER BY 1;
-- by referrer
SELECT referrer, count(*) AS n FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
-- by user
SELECT user_id, count(*) AS n, sum(milliseconds) FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
-- by session
SELECT count(*), avg(n), max(span) FROM (SELECT count(*) AS n, max(happened) - min(happened) AS span FROM events GROUP BY session_id);
-- by URL
SELECT url, count(*) AS n FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
-- by user and URL
SELECT user_id, url, count(*) AS n FROM events WHERE kind = 'click' GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 20;
-- distinct users
SELECT count(DISTINCT user_id) FROM events;
-- distinct URLs
SELECT count(DISTINCT url) FROM events;
-- distinct by group
SELECT country, count(DISTINCT user_id), count(*) FROM events GROUP BY 1 ORDER BY 1;
-- LIKE
SELECT count(*) FROM events WHERE url LIKE '%utm_source=shop%';
-- LIKE, grouped
SELECT kind, count(*), min(url) FROM events WHERE url LIKE 'https://s%/video/%' AND referrer NOT LIKE '%news%' GROUP BY 1 ORDER BY 1;
-- top-N
SELECT * FROM events WHERE milliseconds IS NOT NULL ORDER BY milliseconds DESC, event_id LIMIT 10;
-- top-N by text
SELECT url, event_id FROM events ORDER BY 1 DESC, 2 LIMIT 10;
-- latest per user
SELECT kind, count(*) FROM (SELECT kind, row_number() OVER (PARTITION BY user_id ORDER BY happened DESC, event_id) AS place FROM events) WHERE place = 1 GROUP BY 1 ORDER BY 1;
-- latest by arg_max
SELECT last, count(*) FROM (SELECT arg_max(kind, event_id) AS last FROM events GROUP BY user_id) GROUP BY 1 ORDER BY 1;
-- medians
SELECT country, median(milliseconds), quantile_cont(score, 0.95) FROM events GROUP BY 1 ORDER BY 1;
-- join
SELECT plan, count(*), sum(amount), avg(age) FROM events JOIN users USING (user_id) GROUP BY 1 ORDER BY 1;
-- anti-join
SELECT plan, count(*) FROM users u WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.user_id AND kind = 'purchase') GROUP BY 1 ORDER BY 1;
-- one user
SELECT happened, kind, url FROM events WHERE user_id = (SELECT max(user_id) FROM users) ORDER BY 1;
