plait -c "COPY (SELECT range AS miles FROM range(9)) TO 'trips.parquet'"
echo "SELECT max(miles) FROM 'trips.parquet';" > report.sql
