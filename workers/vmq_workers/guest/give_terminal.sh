# The terminal of `vmq run --pty`. `script` holds it, so that it outlasts any session. What it shows
# goes to the session that is attached, and to the job's standard output.

# A session runs this, with the terminal's type, rows and columns. The first one starts the command:
# a child of the runner would inherit that SIGINT is ignored, and Ctrl-C would do nothing.
install_attach() {
    cat > /run/vmq/attach << 'END'
cd /run/vmq
until [ -e due ]; do sleep 0.1; done
exec 3<> screen 4< screen
if mkdir started 2> /dev/null; then
    begin="tty > /run/vmq/tty; stty rows $2 cols $3; cd /work; exec sh /run/vmq/command"
    # The second setsid forks, which unlike `&` leaves signals as they are.
    TERM=$1 SHELL=/bin/sh setsid setsid sh -c '
        { script -qefc "$0" /dev/null <> keys; echo $? > exit; } | tee stdout
    ' "$begin" < /dev/null >&3 2> stderr 3>&- 4<&-
else
    sh resize "$2" "$3"
fi
exec 3>&- 5<&0
cat <&5 1<> keys 2> /dev/null 4<&- &
cat <&4
END
}

prepare_input() {
    install_attach
    echo 'stty rows "$1" cols "$2" < "$(cat /run/vmq/tty)"' > /run/vmq/resize
    mkfifo /run/vmq/keys /run/vmq/screen /run/vmq/exit
    : > /run/vmq/ready
}

start_command() {
    if ! command -v script > /dev/null; then
        echo "vmq: --pty needs the program script, of util-linux, which the image lacks" >&2
        exit 125
    fi
    : > /run/vmq/due
    read -r status < /run/vmq/exit
    # The client says when it has the last of the output.
    for _ in $(seq 50); do
        [ -e /run/vmq/seen ] && break
        sleep 0.1
    done
    exit "$status"
}
