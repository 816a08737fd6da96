/* A UEFI application that keeps one count in a UEFI variable and another in the TPM. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef u64 __attribute__((ms_abi)) (*call)(u64, u64, u64, u64, u64);

/* Positions in the tables of the UEFI specification, in words of 64 bits. */
enum { RUNTIME_SERVICES = 11, BOOT_SERVICES = 12 };
enum { GET_VARIABLE = 9, SET_VARIABLE = 11, RESET_SYSTEM = 13 };
enum { CREATE_EVENT = 10, SET_TIMER = 11, WAIT_FOR_EVENT = 12, WATCHDOG = 32, LOCATE_PROTOCOL = 40 };
enum { SUBMIT_COMMAND = 3 };
enum { SERIAL = 0x3f8, PM_STATUS = 0x600, PM_ENABLE = 0x602, POWER_BUTTON = 0x100 };
#define CALL(table, at, a, b, c, d, e) \
    ((call)((u64 *)(table))[at])((u64)(a), (u64)(b), (u64)(c), (u64)(d), (u64)(e))

static const u32 tcg2_protocol[] = {0x607f766c, 0x42be7455, 0xd7e40b93, 0x0f72b26d};
static const u32 vendor[] = {0x00716d76, 1, 2, 3};

/* TPM 2.0 commands on the index 0x01000001, as its owner, whose password is empty. */
#define HEADER(size, code) 0x80, 2, 0, 0, 0, size, 0, 0, 1, code, 0x40, 0, 0, 1
#define INDEX 1, 0, 0, 1
#define PASSWORD 0, 0, 0, 9, 0x40, 0, 0, 9, 0, 0, 0, 0, 0
static const u8 define_counter[] = {
    HEADER(45, 0x2a), PASSWORD, 0, 0, 0, 14, INDEX, 0, 0x0b, 2, 2, 0, 0x12, 0, 0, 0, 8};
static const u8 increment[] = {HEADER(31, 0x34), INDEX, PASSWORD};
static const u8 read_counter[] = {HEADER(35, 0x4e), INDEX, PASSWORD, 0, 8, 0, 0};

static void put(char letter) { __asm__ volatile("outb %0, %w1" ::"a"(letter), "d"(SERIAL)); }

static void print_number(u64 number) {
    if (number > 9) print_number(number / 10);
    put('0' + number % 10);
}

static void print(const char *text, u64 number) {
    while (*text) put(*text++);
    print_number(number);
}

static u64 count_in_variable(u64 runtime) {
    u64 count = 0, size = sizeof count;
    CALL(runtime, GET_VARIABLE, u"Count", vendor, 0, &size, &count);
    count++;
    CALL(runtime, SET_VARIABLE, u"Count", vendor, 7, sizeof count, &count);
    return count;
}

static u64 count_in_tpm(u64 tpm) {
    u8 answer[64];
    if (!tpm) return 0;
    CALL(tpm, SUBMIT_COMMAND, tpm, sizeof define_counter, define_counter, sizeof answer, answer);
    CALL(tpm, SUBMIT_COMMAND, tpm, sizeof increment, increment, sizeof answer, answer);
    CALL(tpm, SUBMIT_COMMAND, tpm, sizeof read_counter, read_counter, sizeof answer, answer);
    return answer[8] || answer[9] ? 0 : answer[22] << 8 | answer[23];
}

static int is_button_pressed(void) {
    u16 status;
    __asm__ volatile("inw %w1, %0" : "=a"(status) : "d"(PM_STATUS));
    return status & POWER_BUTTON;
}

__attribute__((ms_abi)) u64 start(u64 image, u64 *system) {
    u64 boot = system[BOOT_SERVICES], runtime = system[RUNTIME_SERVICES], tpm = 0, timer, which;
    CALL(boot, WATCHDOG, 0, 0, 0, 0, 0);
    CALL(boot, LOCATE_PROTOCOL, tcg2_protocol, 0, &tpm, 0, 0);
    CALL(boot, CREATE_EVENT, 0x80000000, 0, 0, 0, &timer);
    CALL(boot, SET_TIMER, timer, 1, 3000000, 0, 0);
    __asm__ volatile("outw %0, %w1" ::"a"((u16)POWER_BUTTON), "d"(PM_ENABLE));
    while (!is_button_pressed()) {
        print("variable ", count_in_variable(runtime));
        print(" tpm ", count_in_tpm(tpm));
        put('\n');
        CALL(boot, WAIT_FOR_EVENT, 1, &timer, &which, 0, 0);
    }
    return CALL(runtime, RESET_SYSTEM, 2, 0, 0, 0, 0);
}
