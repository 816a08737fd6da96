# The input of `vmq run --stdin`. It comes in numbered pieces, of which an empty one is the last.
# A piece whose arrival was not confirmed is sent again, so none is lost with a session or doubled.

# A session runs this. Each piece follows a line with its number and size, and is confirmed by a line.
install_receiver() {
    cat > /run/vmq/receive << 'END'
cd /run/vmq
rm -f part.*
while read -r number size; do
    head -c "$size" > "part.$$"
    [ "$(wc -c < "part.$$")" -eq "$size" ] || exit 1
    mv "part.$$" "piece.$number"
    echo "$number" 1<> arrivals
    while [ -e "piece.$((number - 1))" ]; do sleep 0.1; done
    echo
done
END
}

pass_pieces_on() {
    cd /run/vmq
    next=0
    while read -r number; do
        if [ "$number" = "$next" ]; then
            [ -s "piece.$number" ] && cat "piece.$number" || exec > /dev/null
            next=$((next + 1))
        fi
        rm -f "piece.$number"
    done
}

prepare_input() {
    install_receiver
    mkfifo /run/vmq/arrivals /run/vmq/stdin
    # It is open before the first piece can arrive, since a pipe that nobody holds keeps nothing.
    { (pass_pieces_on <&3 > /run/vmq/stdin) > /dev/null 2>&1 & } 3<> /run/vmq/arrivals
    : > /run/vmq/ready
}

start_command() {
    exec setsid sh /run/vmq/command < /run/vmq/stdin
}
