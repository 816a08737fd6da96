# Runs a job's command in its guest and answers on virtio channels. cloud-init calls it once, as
# vendor data. It needs only a POSIX shell and what busybox has. `vendor_data.py` puts before it:
#   ports.sh
#   no_input.sh, take_input.sh or give_terminal.sh, for `prepare_input` and `start_command`. That
#                 starts a session, so that a signal reaches the command's processes and not ours
#   vmq_command   the text of a script that becomes the command
#   vmq_results   a function that writes the results as a gzipped tar
#   has_folder    not empty if a CD-ROM holds the folder
#   vmq_attach and vmq_send_caches, which are in `attachments.py`

unpack_folder() {
    for drive in /dev/sr*; do
        if [ "$(head -c 4 "$drive" 2> /dev/null)" = work ]; then
            tar -xf "$drive" -C /
            return
        fi
    done
    echo "vmq: the guest has no driver for the CD-ROM that holds the folder" >&2
    return 1
}

# A channel can be opened only once, and commands like to open /dev/stderr; so they get pipes.
relay() {
    mkfifo "/run/vmq/$1"
    { cat "/run/vmq/$1" > "$(port "$1")"; : > "/run/vmq/$1.done"; } &
}

# A daemon that the command left behind would keep the pipes open for ever.
await_relays() {
    for _ in $(seq 30); do
        [ -e /run/vmq/stdout.done ] && [ -e /run/vmq/stderr.done ] && return
        sleep 0.1
    done
}

report_a_reboot() {
    mkdir -p "${1%/*}"
    cat > "$1" << END
#!/bin/sh
[ -d /run/vmq ] && exit
rm "$1"
echo "vmq: the guest rebooted before the command ended" > $(port stderr)
poweroff
END
    chmod +x "$1"
}

# The host sends the seconds that the command has to end in, again and again until the guest is
# off. A write to a channel blocks while the host is not connected, so waiting costs nothing.
obey_stop() {
    while echo; do
        read -r seconds || continue
        echo stopping
        [ ! -e /run/vmq/stopping ] || continue
        : > /run/vmq/stopping
        read -r group < /run/vmq/pid || { poweroff; continue; }
        kill -TERM "-$group"
        # A terminal that nobody reads would never close.
        { sleep "$seconds"; kill -KILL "-$group"; cat /run/vmq/screen; } > /dev/null &
    done <> "$1" >&0
}

# The command's children may still be writing after a signal has ended the command itself.
await_stopped_children() {
    read -r group < /run/vmq/pid || return
    while [ -e /run/vmq/stopping ] && kill -0 "-$group"; do sleep 0.1; done
}

run() {
    # The user's own cloud-init data, which may install what the command needs, comes after ours.
    while kill -0 "$PPID" 2> /dev/null; do sleep 0.1; done
    relay stdout
    relay stderr
    stop=$(port stop) && obey_stop "$stop" &
    (
        exec > /run/vmq/stdout 2> /run/vmq/stderr
        [ -z "$has_folder" ] || unpack_folder || exit 125
        vmq_attach || exit 125
        cd /work && start_command
    )
    status=$?
    await_stopped_children
    await_relays
    (cd /work && vmq_results) > "$(port results)"
    [ "$status" != 0 ] || vmq_send_caches
    rm -f "$on_reboot"
    sync
    echo "exit $status" > "$(port status)"
    poweroff || poweroff -f
}

await_port status || exit 1

export HOME=/root USER=root
on_reboot=/var/lib/cloud/scripts/per-boot/vmq
mkdir -m 700 /run/vmq
mkdir -p /work
printf 'echo $$ > /run/vmq/pid\n%s\n' "$vmq_command" > /run/vmq/command
prepare_input
report_a_reboot "$on_reboot"
echo started > "$(port status)"
run < /dev/null > /dev/null 2>&1 &
