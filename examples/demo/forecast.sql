-- A model that was trained on 2012 to 2014, and a formula, meet the days of 2015.
CREATE FUNCTION wet FROM 'wet.onnx';
CREATE FUNCTION feels_like LANGUAGE toy AS $$
  def feels_like(celsius, wind) {
    var chill = (3.6 * wind) ** 0.16;
    if celsius > 10 or wind < 1.4 { return celsius; }
    return 13.12 + 0.6215 * celsius + (0.3965 * celsius - 11.37) * chill;
  }
$$;
SELECT extract(quarter FROM date) AS quarter,
       round(sum(wet(temp_max, temp_min, wind).probabilities[2])) AS wet_days_expected,
       count(CASE WHEN precipitation > 0 THEN 1 END) AS wet_days,
       round(avg(feels_like(temp_min, wind)), 1) AS night_feels_like_c
FROM 'seattle-weather.parquet'
WHERE date >= DATE '2015-01-01'
GROUP BY quarter
ORDER BY quarter;
