# Usage: FOLDER OFFSET. Starts FOLDER/script unless it has been started, prints its output from the
# offset on, and exits with its status. The script outlasts the session, and so a suspension.

folder=$1
if mkdir "$folder/started" 2> /dev/null; then
    shell=$(command -v bash || echo sh)
    # The second setsid forks, which unlike `&` leaves signals as they are.
    setsid setsid sh -c '
        echo $$ > "$0/pid"; "$1" -l "$0/script"; echo $? > "$0/status"
    ' "$folder" "$shell" < /dev/null >> "$folder/output" 2>&1
fi

has_ended() {
    [ -s "$folder/status" ] || { read -r pid < "$folder/pid" && ! kill -0 "$pid"; }
} 2> /dev/null

exec < "$folder/output"
dd bs=1 skip="$2" count=0 2> /dev/null
until has_ended; do
    cat
    sleep 0.2
done
cat
if ! read -r status 2> /dev/null < "$folder/status"; then
    echo "vmq: the stage was killed, or its VM rebooted"
    status=137
fi
exit "$status"
