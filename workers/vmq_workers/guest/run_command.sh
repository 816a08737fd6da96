# Runs a job's command in its guest and answers on virtio channels. It needs only a POSIX shell and
# what busybox has, and `port` from `ports.sh`. A template calls `prepare_runner` and `start_relays`
# before it is saved, so its clones start as few processes as they can.
#
# `take_command` and `run` need `prepare_input` and `start_command`, from no_input.sh, take_input.sh
# or give_terminal.sh. The second starts a session, so that a signal reaches the command's processes
# and not ours. They also need what `runner.py` defines for each job:
#   vmq_command   the text of a script that becomes the command
#   vmq_results   a function that writes the results as a gzipped tar
#   has_folder    not empty if a CD-ROM holds the folder
#   vmq_attach and vmq_send_caches, which are in `attachments.py`

on_reboot=/var/lib/cloud/scripts/per-boot/vmq

prepare_runner() {
    export HOME=/root USER=root
    status_port=$(port status) results_port=$(port results) stderr_port=$(port stderr)
    mkdir -m 700 /run/vmq
    mkdir -p /work "${on_reboot%/*}"
    ignore_a_reboot
    chmod +x "$on_reboot"
}

start_relays() {
    relay stdout
    relay stderr
    stop=$(port stop) && obey_stop "$stop" &
}

take_command() {
    printf 'echo $$ > /run/vmq/pid\n%s\n' "$vmq_command" > /run/vmq/command
    prepare_input
    report_a_reboot
    echo started > "$status_port"
}

# It returns once the guest may power off.
run() {
    (
        exec > /run/vmq/stdout 2> /run/vmq/stderr
        [ -z "$warning" ] || echo "vmq: $warning" >&2
        [ -z "$has_folder" ] || unpack_folder || exit 125
        vmq_attach || exit 125
        cd /work && start_command
    )
    status=$?
    await_stopped_children
    await_relays
    (cd /work && vmq_results) > "$results_port"
    [ "$status" != 0 ] || vmq_send_caches
    ignore_a_reboot
    sync
    echo "exit $status" > "$status_port"
}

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
    for seconds in 0 0.05 0.1 0.25 0.5 1 1; do
        [ -e /run/vmq/stdout.done ] && [ -e /run/vmq/stderr.done ] && return
        sleep "$seconds"
    done
}

report_a_reboot() {
    echo "[ -d /run/vmq ] && exit
rm $on_reboot
echo 'vmq: the guest rebooted before the command ended' > $stderr_port
poweroff" >> "$on_reboot"
}

ignore_a_reboot() {
    echo '#!/bin/sh' > "$on_reboot"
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
