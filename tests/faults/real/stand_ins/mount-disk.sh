#!/bin/sh
# Usage, in a node that has just booted: mount-disk.sh PATH...
# Gives the node its own copy of each folder that the guide writes to and the lab would share with
# the machine or forget in a power cut. Then lets every user reach the PATHs, such as a Python
# under /root, by covering the closed folders above them. All this is in the node's mounts alone.
set -eu

for folder in /opt /usr/local/bin; do
    mkdir -p "/run/upper$folder" "/run/work$folder"
    mount -t overlay -o "lowerdir=$folder,upperdir=/run/upper$folder,workdir=/run/work$folder" \
        own "$folder"
done
for folder in /opt/vmq /etc/vmq /etc/pki /etc/systemd/system; do
    mkdir -p "$HOME/disk$folder" "$folder"
    mount --bind "$HOME/disk$folder" "$folder"
done
mount -t tmpfs shm /dev/shm
# If its probe can use KVM and QEMU's user cannot, libvirt probes again before every start.
if [ -e /dev/kvm ]; then
    install -m 600 /dev/null /run/no-kvm
    mount --bind /run/no-kvm /dev/kvm
fi

closed_above() {
    namei -l "$1" | awk '/^d/ { path = path "/" $NF } /^d........[-T]/ { print path; exit }' | tr -s /
}
for path; do
    mkdir -p "/run/kept$path"
    mount --rbind "$path" "/run/kept$path"
done
for path; do
    closed=$(closed_above "$path")
    [ -z "$closed" ] || mount -t tmpfs -o mode=755 open "$closed"
    if [ ! -e "$path" ]; then
        mkdir -p "$path"
        mount --rbind "/run/kept$path" "$path"
    fi
done
