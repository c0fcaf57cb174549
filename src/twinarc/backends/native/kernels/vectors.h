// Vectors of 8 or 16 lanes, under the same names. Arithmetic on Floats uses C's own operators.
#pragma once

#include <immintrin.h>
#include <string.h>

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if LANES == 16
typedef __m512 Floats;
typedef __m512i Ints;
#define VECTOR(operation) _mm512_##operation
#define WHOLE(operation) _mm512_##operation##_si512
#else
typedef __m256 Floats;
typedef __m256i Ints;
#define VECTOR(operation) _mm256_##operation
#define WHOLE(operation) _mm256_##operation##_si256
#endif

INLINE Floats splat(float x) { return VECTOR(set1_ps)(x); }
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return VECTOR(fmadd_ps)(a, b, c); }
INLINE Floats maximum(Floats a, Floats b) { return VECTOR(max_ps)(a, b); }
INLINE Floats magnitude(Floats x) { return VECTOR(andnot_ps)(splat(-0.0f), x); }
INLINE Floats to_floats(Ints x) { return VECTOR(cvtepi32_ps)(x); }
INLINE Ints load_ints(const void *source) { return WHOLE(loadu)(source); }
INLINE void store_ints(void *target, Ints x) { WHOLE(storeu)(target, x); }

#if LANES == 16

INLINE __mmask16 first_lanes(Size count) { return (__mmask16)((1u << count) - 1); }
INLINE float sum_of(Floats x) { return _mm512_reduce_add_ps(x); }
INLINE float maximum_of(Floats x) { return _mm512_reduce_max_ps(x); }

INLINE Floats first_or(Floats x, Size count, Floats other) {
    return count >= LANES ? x : _mm512_mask_blend_ps(first_lanes(count), other, x);
}

INLINE Floats load_first(const float *source, Size count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), source);
}

INLINE void store_first(float *target, Floats x, Size count) {
    _mm512_mask_storeu_ps(target, first_lanes(count), x);
}

INLINE Floats load_levels(const int8_t *source, Size count) {
    return to_floats(_mm512_cvtepi8_epi32(count >= LANES
                                              ? _mm_loadu_si128((const void *)source)
                                              : _mm_maskz_loadu_epi8(first_lanes(count), source)));
}

INLINE void store_levels(uint8_t *target, Floats x, Size count) {
    __m128i levels = _mm512_cvtusepi32_epi8(_mm512_cvtps_epi32(maximum(x, splat(0))));
    if (count >= LANES)
        _mm_storeu_si128((void *)target, levels);
    else
        _mm_mask_storeu_epi8(target, first_lanes(count), levels);
}

INLINE void store_four_levels(uint8_t *target, const Floats x[4]) {
    UNROLLED for (int v = 0; v < 4; v++) { store_levels(target + v * LANES, x[v], LANES); }
}

INLINE void interleave(Floats a, Floats b, Floats *low, Floats *high) {
    Ints order = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    *low = _mm512_permutex2var_ps(a, order, b);
    *high = _mm512_permutex2var_ps(a, _mm512_add_epi32(order, _mm512_set1_epi32(8)), b);
}

#else

INLINE Ints first_lanes(Size count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE float sum_of(Floats x) {
    x += _mm256_permute2f128_ps(x, x, 1);
    x += _mm256_permute_ps(x, 0x4e);
    return x[0] + x[1];
}

INLINE float maximum_of(Floats x) {
    x = maximum(x, _mm256_permute2f128_ps(x, x, 1));
    x = maximum(x, _mm256_permute_ps(x, 0x4e));
    return maximum(x, _mm256_permute_ps(x, 0xb1))[0];
}

INLINE Floats first_or(Floats x, Size count, Floats other) {
    return count >= LANES ? x : _mm256_blendv_ps(other, x, (Floats)first_lanes(count));
}

INLINE Floats load_first(const float *source, Size count) {
    return _mm256_maskload_ps(source, first_lanes(count));
}

INLINE void store_first(float *target, Floats x, Size count) {
    _mm256_maskstore_ps(target, first_lanes(count), x);
}

INLINE Floats load_levels(const int8_t *source, Size count) {
    int64_t levels = 0;
    if (count >= LANES)
        memcpy(&levels, source, LANES);
    else
        memcpy(&levels, source, (size_t)count);
    return to_floats(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(levels)));
}

INLINE void store_levels(uint8_t *target, Floats x, Size count) {
    Ints whole = _mm256_cvtps_epi32(_mm256_min_ps(x, splat(255)));
    __m128i halves =
        _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    int64_t levels = _mm_cvtsi128_si64(_mm_packus_epi16(halves, halves));
    if (count >= LANES)
        memcpy(target, &levels, LANES);
    else
        memcpy(target, &levels, (size_t)count);
}

// Four vectors share the steps that narrow them. Those work within each half, hence the order.
INLINE void store_four_levels(uint8_t *target, const Floats x[4]) {
    Ints whole[4];
    UNROLLED for (int v = 0; v < 4; v++) {
        whole[v] = _mm256_cvtps_epi32(_mm256_min_ps(x[v], splat(255)));
    }
    Ints levels = _mm256_packus_epi16(_mm256_packs_epi32(whole[0], whole[1]),
                                      _mm256_packs_epi32(whole[2], whole[3]));
    store_ints(target,
               _mm256_permutevar8x32_epi32(levels, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

INLINE void interleave(Floats a, Floats b, Floats *low, Floats *high) {
    Floats even = _mm256_unpacklo_ps(a, b), odd = _mm256_unpackhi_ps(a, b);
    *low = _mm256_permute2f128_ps(even, odd, 0x20);
    *high = _mm256_permute2f128_ps(even, odd, 0x31);
}

#endif

// Loads and stores touch `count` elements, or a whole vector if there are more. Other lanes load
// as 0. Levels are stored rounded to the nearest, and clipped to a byte.

INLINE Floats load(const float *source, Size count) {
    return count >= LANES ? VECTOR(loadu_ps)(source) : load_first(source, count);
}

INLINE void store(float *target, Floats x, Size count) {
    if (count >= LANES)
        VECTOR(storeu_ps)(target, x);
    else
        store_first(target, x, count);
}

INLINE void transpose(Floats square[LANES]) {
    UNROLLED for (int round = 1; round < LANES; round *= 2) {
        Floats next[LANES];
        UNROLLED for (int i = 0; i < LANES / 2; i++) {
            interleave(square[i], square[i + LANES / 2], &next[2 * i], &next[2 * i + 1]);
        }
        UNROLLED for (int i = 0; i < LANES; i++) { square[i] = next[i]; }
    }
}
