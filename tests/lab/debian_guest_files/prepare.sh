#!/bin/sh
# Usage, as root in a mount namespace of its own: prepare.sh SCRATCH TAR GRUB_CFG
# Leaves the partitions `core.img`, `esp.fat` and `root.ext4` in SCRATCH, and the MBR's `boot.img`.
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

mkdir -p boot/grub/fonts
cp "$3" boot/grub/grub.cfg
cp usr/share/grub/unicode.pf2 boot/grub/fonts
cp -r usr/lib/grub/i386-pc boot/grub

# grub-install would need a block device. For a BIOS:
cat usr/lib/grub/i386-pc/boot.img > "$scratch/boot.img"
chroot . grub-mkimage --format i386-pc --prefix '(,gpt1)/boot/grub' biosdisk part_gpt ext2 \
    > "$scratch/core.img"

# And for UEFI, signed for Secure Boot:
esp=$scratch/esp.fat
mkfs.vfat -C "$esp" 16384
mmd -i "$esp" ::EFI ::EFI/BOOT ::EFI/debian
mcopy -i "$esp" usr/lib/shim/shimx64.efi.signed ::EFI/BOOT/BOOTX64.EFI
mcopy -i "$esp" usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed ::EFI/BOOT/grubx64.efi
mcopy -i "$esp" - ::EFI/debian/grub.cfg << 'END'
search --label root --set root
set prefix=($root)/boot/grub
configfile $prefix/grub.cfg
END

mke2fs -q -t ext4 -L root -d . "$scratch/root.ext4" 1G
cd "$scratch"
chmod a+r boot.img core.img esp.fat root.ext4
