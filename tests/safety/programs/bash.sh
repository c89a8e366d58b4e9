# Subshells, pipelines, a trap and a failing status.
"$@" bash -s 2>&1 <<'SCRIPT' || echo "status $?"
trap 'echo trapped' USR1
declare -A squares
for ((i = 0; i < 2000; i++)); do squares[key$i]=$((i * i)); done
printf '%s\n' "${squares[@]}" | sort -n | tail -1
cat <(echo "$(echo nested)")
(exit 5) &
wait $!
echo "child $?"
kill -USR1 $$
exit 3
SCRIPT
