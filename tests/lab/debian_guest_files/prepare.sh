#!/bin/sh
# Usage, as root in a mount namespace of its own: prepare.sh SCRATCH TAR
# Leaves `linux`, `initrd` and `root.ext4` in SCRATCH.
set -eu
scratch=$1
mkdir "$scratch/tree"
mount -t tmpfs -o mode=755 root "$scratch/tree"
cd "$scratch/tree"
tar --extract --numeric-owner --file "$2"

echo 'datasource_list: [NoCloud]' > etc/cloud/cloud.cfg.d/99-nocloud.cfg
echo 'LABEL=root / ext4 defaults 0 0' > etc/fstab
# As in a stock image, every guest makes its own identity and knows nothing of the builder's.
echo localhost > etc/hostname
echo '127.0.0.1 localhost' > etc/hosts
: > etc/machine-id
: > etc/resolv.conf
rm etc/ssh/ssh_host_*
# Compiling a locale at first boot takes long under emulation.
echo 'locale: C.UTF-8' > etc/cloud/cloud.cfg.d/99-locale.cfg
echo 'LANG=C.UTF-8' > etc/default/locale

cat boot/vmlinuz-* > "$scratch/linux"
cat boot/initrd.img-* > "$scratch/initrd"
mke2fs -q -t ext4 -L root -d . "$scratch/root.ext4" 1G
chmod a+r "$scratch/linux" "$scratch/initrd" "$scratch/root.ext4"
