# Takes a job's datasets, inputs and caches from their read-only disks, and sends its caches back.
# It needs only a POSIX shell and what busybox has, and `port` from `ports.sh`.

# SERIAL
find_disk() {
    modprobe virtio_blk 2> /dev/null
    for _ in $(seq 100); do
        for disk in /sys/block/vd*; do
            if [ "$(cat "$disk/serial" 2> /dev/null)" = "$1" ]; then
                echo "/dev/${disk##*/}"
                return
            fi
        done
        sleep 0.1
    done
    echo "vmq: the guest has no driver for virtio disks" >&2
    return 1
}

# SERIAL PATH NAME
mount_dataset() {
    disk=$(find_disk "$1") && mkdir -p "$2" || return
    modprobe squashfs 2> /dev/null
    mount -t squashfs -o ro,nosuid,nodev "$disk" "$2" && return
    echo "vmq: cannot mount dataset $3 at $2; the guest's kernel needs SquashFS" >&2
    return 1
}

# SERIAL OFFSET PATH...
unpack_inputs() {
    disk=$(find_disk "$1") && offset=$2 && shift 2 && mkdir -p "$@" || return
    # busybox's tar takes an archive without files for an error.
    [ -n "$(dd if="$disk" bs=1 skip="$offset" count=1 2> /dev/null | tr -d '\0')" ] || return 0
    dd if="$disk" bs="$offset" skip=1 2> /dev/null | tar -xf - -C / && return
    echo "vmq: cannot unpack the inputs; if the disk is full, raise --disk" >&2
    return 1
}

# SERIAL PATH KEY
restore_cache() {
    disk=$(find_disk "$1") && mkdir -p "$2" || return
    tar -xf "$disk" -C "$2" && return
    echo "vmq: cannot restore cache $3; raise --disk, or run \`vmq cache remove $3\`" >&2
    return 1
}

# STREAM PATH
send_cache() {
    # If tar fails, a stray byte makes the stream one that is refused.
    { tar -cf - -C "$2" . || echo; } | gzip -1 > "$(port "$1")"
}

