# Runs a job's command in its guest and answers on virtio channels. cloud-init calls it once, as
# vendor data. It needs only a POSIX shell and what busybox has. `vendor_data.py` puts before it:
#   vmq_command   a function that becomes the command
#   vmq_results   a function that writes the results as a gzipped tar
#   has_folder    not empty if a CD-ROM holds the folder

port() {
    for name in /sys/class/virtio-ports/*/name; do
        if [ "$(cat "$name" 2> /dev/null)" = "vmq.$1" ]; then
            name=${name%/name}
            echo "/dev/${name##*/}"
            return
        fi
    done
    return 1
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

run() {
    # The user's own cloud-init data, which may install what the command needs, comes after ours.
    while kill -0 "$PPID" 2> /dev/null; do sleep 0.1; done
    relay stdout
    relay stderr
    (
        exec > /run/vmq/stdout 2> /run/vmq/stderr
        [ -z "$has_folder" ] || unpack_folder || exit 125
        cd /work && vmq_command
    )
    status=$?
    await_relays
    (cd /work && vmq_results) > "$(port results)"
    rm -f "$on_reboot"
    sync
    echo "exit $status" > "$(port status)"
    poweroff || poweroff -f
}

modprobe virtio_console 2> /dev/null
for _ in $(seq 100); do
    port status > /dev/null && break
    sleep 0.1
done
port status > /dev/null || exit 1

export HOME=/root USER=root
on_reboot=/var/lib/cloud/scripts/per-boot/vmq
mkdir -p /run/vmq /work
report_a_reboot "$on_reboot"
echo started > "$(port status)"
run < /dev/null > /dev/null 2>&1 &
