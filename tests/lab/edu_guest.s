# A boot sector that tries each of QEMU's `edu` devices that it finds, and then halts.
# For each it prints a line of the six words that are numbered below, and at the end a full stop.

        .intel_syntax noprefix
        .set EDU, 0x11e81234            # product and vendor
        .set MARK, 0xc0ffee42
        .set VERSION, 0x00              # edu's registers
        .set INVERTER, 0x04
        .set DMA_SOURCE, 0x80
        .set DMA_TARGET, 0x88
        .set DMA_COUNT, 0x90
        .set DMA_COMMAND, 0x98
        .set TO_DEVICE, 1               # its commands, whose lowest bit stays set until they end
        .set FROM_DEVICE, 3
        .set BUFFER, 0x40000            # its own memory, as its DMA engine addresses it

        .code16
        cli
        xor ax, ax
        mov ds, ax
        lgdt [gdt]
        mov eax, cr0
        or al, 1
        mov cr0, eax
        ljmp 8, offset start

        .code32
start:  mov ax, 16
        mov ds, ax
        mov ss, ax
        mov esp, 0x7c00
        xor ebx, ebx                    # bus, slot and function
scan:   mov cl, 0
        call select
        in eax, dx
        cmp eax, EDU
        jne next
        call try
next:   inc ebx
        cmp bh, 32
        jb scan
        mov al, '.'
        call put
halt:   hlt
        jmp halt

try:    mov cl, 0x04                    # the command register
        call select
        mov ax, 6                       # answer to memory accesses, and do DMA
        out dx, ax
        mov cl, 0x10                    # the first BAR
        call select
        in eax, dx
        mov ebp, eax

        mov eax, ebx                    # 1. where it is in the guest
        call print
        mov eax, [ebp + VERSION]        # 2. its version
        call print
        mov eax, [ebp + INVERTER]       # 3. a register, as it was found
        call print
        call fetch                      # 4. its memory, as it was found
        mov dword ptr [ebp + INVERTER], ~MARK
        mov eax, [ebp + INVERTER]       # 5. the register, after a write
        call print
        mov esi, offset mark
        mov edi, BUFFER
        push TO_DEVICE
        pop eax
        call copy
        call fetch                      # 6. its memory, after a write
        mov al, '\n'
        jmp put

select: mov eax, ebx                    # register cl of function ebx, which port dx then holds
        shl eax, 8
        mov al, cl
        bts eax, 31
        mov dx, 0xcf8
        out dx, eax
        mov dl, 0xfc
        ret

copy:   mov [ebp + DMA_SOURCE], esi
        mov [ebp + DMA_TARGET], edi
        mov dword ptr [ebp + DMA_COUNT], 4
        mov [ebp + DMA_COMMAND], eax
busy:   test dword ptr [ebp + DMA_COMMAND], 1
        jnz busy
        ret

fetch:  mov esi, BUFFER
        mov edi, 0x9000
        mov dword ptr [edi], -1
        push FROM_DEVICE
        pop eax
        call copy
        mov eax, [edi]
print:  mov ecx, 8
digit:  rol eax, 4
        push eax
        and eax, 15
        mov al, [digits + eax]
        call put
        pop eax
        loop digit
        mov al, ' '
put:    push eax
        mov dx, 0x3fd                   # the serial line's status
full:   in al, dx
        test al, 0x20
        jz full
        pop eax
        mov dl, 0xf8
        out dx, al
        ret

mark:   .long MARK
digits: .ascii "0123456789abcdef"
gdt:    .word 23                        # the unused first entry describes the table
        .long gdt
        .word 0
        .quad 0x00cf9a000000ffff        # code and data, each over all 4 GiB
        .quad 0x00cf92000000ffff

        .org 510
        .word 0xaa55
