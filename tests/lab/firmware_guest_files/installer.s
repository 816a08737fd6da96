# The first sector of a CD-ROM's boot image. It copies the second to the first disk, and powers off.
    .code16
    ljmp $0, $start
start:
    xor %ax, %ax
    mov %ax, %es
    mov $0x0301, %ax    # write one sector,
    mov $0x7e00, %bx    # from here,
    mov $0x0001, %cx    # to the start
    mov $0x0080, %dx    # of the first disk
    int $0x13
    jc stop
    mov $0x2000, %ax
    mov $0x604, %dx
    out %ax, %dx
stop:
    hlt
    jmp stop
    .org 512
