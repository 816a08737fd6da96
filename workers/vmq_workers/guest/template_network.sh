# Takes a template off its networks, and puts a clone on them under its own MAC addresses.
#
# The driver lets go of each interface before the save, so nothing is ever sent from the template's
# address. In a clone it resets the device, which thereby takes the MAC that its QEMU was given.

virtio_pci=/sys/bus/pci/drivers/virtio-pci
network_settings='/etc/netplan /etc/network /etc/NetworkManager /etc/sysconfig/network-scripts
/etc/sysconfig/network /etc/systemd/network /etc/udev/rules.d /run/NetworkManager/system-connections
/run/systemd/network /run/udev/rules.d'

# MAC...
leave_networks() {
    old_macs=$* interfaces= functions=
    for mac in "$@"; do
        for interface in /sys/class/net/*; do
            [ -e "$interface/device" ] && [ "$(cat "$interface/address")" = "$mac" ] || continue
            device=$(readlink -f "$interface/device/..")
            interfaces="$interfaces ${interface##*/}" functions="$functions ${device##*/}"
        done
    done
    await_routes 1 5
    routes=$(count_routes)
    mac_files=$(printf '%s\n' "$@" | grep -rliFf - $network_settings)
    stop_dhcp
    for function in $functions; do
        echo "$function" > "$virtio_pci/unbind" || return
    done
}

# MAC...
join_networks() {
    edits=
    for old_mac in $old_macs; do
        edits="$edits s/$old_mac/$1/gI;"
        shift
    done
    [ -z "$mac_files" ] || sed -i "$edits" $mac_files || return
    [ -z "$mac_files" ] || udevadm control --reload
    for function in $functions; do
        echo "$function" > "$virtio_pci/bind" || return
    done
    start_dhcp
    # Since OpenSSH 9.8, sshd keeps in memory the host keys that it read at its start.
    read -r sshd < /run/sshd.pid && kill -HUP "$sshd"
    await_routes "$routes" 60 || warning='the guest got no address within a minute'
}

# A client that went on running would name itself to the server as the template's did.
stop_dhcp() {
    units=
    for unit in systemd-networkd.socket systemd-networkd NetworkManager wicked networking \
        $(printf 'ifup@%s ' $interfaces); do
        systemctl is-active --quiet "$unit" && units="$units $unit"
    done
    [ -z "$units" ] || systemctl stop $units
    for pid in $(pidof udhcpc dhclient); do
        cat "/proc/$pid/cmdline" > "/run/vmq/dhcp.$pid" && kill "$pid"
    done
    dhcpcd=$(pidof dhcpcd) && kill $dhcpcd
    rm -f /var/lib/dhcpcd/duid /var/lib/dhcpcd/secret /var/lib/dhcpcd/*.lease
    rm -f /var/lib/dhcp/*.leases /var/lib/NetworkManager/*.lease /var/lib/NetworkManager/secret_key
}

start_dhcp() {
    [ -z "$units" ] || systemctl start $units
    [ -z "$dhcpcd" ] || pidof dhcpcd || dhcpcd --background $interfaces 3>&-
    for client in /run/vmq/dhcp.*; do
        [ -e "$client" ] || continue
        for interface in $interfaces; do ip link set "$interface" up; done
        xargs -0 env < "$client" > /dev/console 3>&- &
    done
}

# How many of the interfaces have a route, and one more if there is a default one.
count_routes() {
    awk -v ours="$interfaces " '
        index(ours, " " $1 " ") { found[$1]; if ($2 == "00000000") found[""] }
        END { for (each in found) count++; print count + 0 }
    ' /proc/net/route
}

# COUNT SECONDS
await_routes() {
    read -r began _ < /proc/uptime
    while [ "$(count_routes)" -lt "$1" ]; do
        read -r now _ < /proc/uptime
        [ $((${now%.*} - ${began%.*})) -lt "$2" ] || return
        sleep 0.1
    done
}
