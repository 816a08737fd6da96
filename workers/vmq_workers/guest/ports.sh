# Prints the device of the virtio channel vmq.NAME. It starts no process, which is slow under
# emulation.
port() {
    for port_file in /sys/class/virtio-ports/*/name; do
        if read -r port_name < "$port_file" && [ "$port_name" = "vmq.$1" ]; then
            port_file=${port_file%/name}
            echo "/dev/${port_file##*/}"
            return
        fi
    done 2> /dev/null
    return 1
}

await_port() {
    port "$1" > /dev/null && return
    modprobe virtio_console 2> /dev/null
    for _ in $(seq 100); do
        port "$1" > /dev/null && return
        sleep 0.1
    done
    return 1
}
