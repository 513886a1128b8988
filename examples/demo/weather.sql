-- Does it always rain in Seattle? NOAA's daily records for 2012 to 2015.
SELECT extract(month FROM date) AS month,
       round(100.0 * count(CASE WHEN precipitation > 0 THEN 1 END) / count(*))
         AS percent_wet_days,
       round(sum(precipitation) / count(DISTINCT extract(year FROM date)))
         AS rain_mm,
       round(avg(temp_max), 1) AS daily_high_c
FROM 'seattle-weather.parquet'
GROUP BY month
ORDER BY month;
