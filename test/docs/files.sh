mkdir -p trips/2026
printf 'name;fare\nAda;1,5\n' | tee a.txt > b.txt
echo '{"year": 2026, "month": 2, "fare": 9.5}' > more.jsonl
