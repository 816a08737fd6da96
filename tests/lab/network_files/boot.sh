#!/bin/sh
# Usage, as the first process of new namespaces: boot.sh NAME FOLDER
# Prints its pid as seen from outside, and lives until its input closes.
set -eu
name=$1 folder=$2

read -r pid _ < /proc/self/stat
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t tmpfs -o mode=755 run /run
for part in lib log cache; do
    mount --bind "$folder/var/$part" "/var/$part"
done
cat /proc/sys/kernel/random/uuid > /run/boot_id
mount --bind /run/boot_id /proc/sys/kernel/random/boot_id

mkdir /run/etc /run/etc.work
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc.work etc /etc
mkdir -p /etc/libvirt
mount --bind "$folder/libvirt" /etc/libvirt
rm -f /etc/hosts /etc/resolv.conf
cp "$folder/hosts" /etc/hosts
# libvirtd looks its default user up even when told to use another.
grep -q ^libvirt-qemu: /etc/passwd || echo 'libvirt-qemu:x:64055:64055::/:/bin/false' >> /etc/passwd
grep -q ^libvirt-qemu: /etc/group || echo 'libvirt-qemu:x:64055:' >> /etc/group

hostname "$name"
ip link set lo up
echo "$pid"
# While it waits for cat, the shell also reaps the node's orphans.
cat > /dev/null
exit
