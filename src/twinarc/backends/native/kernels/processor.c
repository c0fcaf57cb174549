// Which kinds of kernels this processor, and Linux on it, can run.
#define _GNU_SOURCE 1
#include <cpuid.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernels.h"

typedef struct {
    unsigned eax, ebx, ecx, edx;
} Registers;

static Registers identify(unsigned leaf, unsigned subleaf) {
    Registers found = {0};
    __get_cpuid_count(leaf, subleaf, &found.eax, &found.ebx, &found.ecx, &found.edx);
    return found;
}

static bool has_all(unsigned flags, unsigned wanted) { return (flags & wanted) == wanted; }

// Whether the system keeps these sets of registers when it switches threads.
static bool system_keeps(unsigned states) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return has_all(low, states);
}

static bool has_avx2(void) {
    return has_all(identify(1, 0).ecx, bit_OSXSAVE | bit_AVX | bit_FMA) &&
           has_all(identify(7, 0).ebx, bit_AVX2) && system_keeps(0x6);
}

static bool has_avx_vnni(void) { return has_avx2() && has_all(identify(7, 1).eax, bit_AVXVNNI); }

static bool has_avx512(void) {
    const unsigned parts = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    return has_avx2() && has_all(identify(7, 0).ebx, parts) && system_keeps(0xe0);
}

static bool has_vnni(void) { return has_avx512() && has_all(identify(7, 0).ecx, bit_AVX512VNNI); }

// Linux lends the tiles only to a process that asks for them.
static bool has_amx(void) {
#ifdef EMULATED_TILES
    return has_vnni();
#else
    enum { AMX_TILE = 1 << 24, AMX_INT8 = 1 << 25, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    return has_vnni() && has_all(identify(7, 0).edx, AMX_TILE | AMX_INT8) &&
           system_keeps(0x60000) && syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
#endif
}

const Kernels *kernels_named(const char *name) {
    static const struct {
        const char *name;
        bool (*runs_here)(void);
        const Kernels *kernels;
    } kinds[] = {
        {"amx", has_amx, &amx_kernels},
        {"vnni", has_vnni, &vnni_kernels},
        {"avx-vnni", has_avx_vnni, &avx_vnni_kernels},
        {"avx512", has_avx512, &avx512_kernels},
        {"avx2", has_avx2, &avx2_kernels},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(name, kinds[i].name) == 0 && kinds[i].runs_here())
            return kinds[i].kernels;
    return NULL;
}
