// Laying a matrix of weights out for the products, with what every x86-64 processor has.
#include <emmintrin.h>
#include <string.h>

#include "kernels.h"

// A block's levels for one input, with zeros beyond the matrix.
static inline __m128i load_block(Matrix matrix, Size input, Size output) {
    if (input < matrix.rows && output + BLOCK <= matrix.columns)
        return _mm_loadu_si128((const void *)(byte_row(matrix, input) + output));
    __m128i levels = _mm_setzero_si128();
    if (input < matrix.rows)
        memcpy(&levels, byte_row(matrix, input) + output, (size_t)(matrix.columns - output));
    return levels;
}

// A line of inputs, for one block.
static void pack_line(Matrix matrix, Size first, Size output, __m128i *target) {
    for (Size input = first; input < first + LINE; input += GROUP) {
        __m128i a = load_block(matrix, input, output), b = load_block(matrix, input + 1, output);
        __m128i c = load_block(matrix, input + 2, output),
                d = load_block(matrix, input + 3, output);
        __m128i ab_low = _mm_unpacklo_epi8(a, b), ab_high = _mm_unpackhi_epi8(a, b);
        __m128i cd_low = _mm_unpacklo_epi8(c, d), cd_high = _mm_unpackhi_epi8(c, d);
        _mm_storeu_si128(target++, _mm_unpacklo_epi16(ab_low, cd_low));
        _mm_storeu_si128(target++, _mm_unpackhi_epi16(ab_low, cd_low));
        _mm_storeu_si128(target++, _mm_unpacklo_epi16(ab_high, cd_high));
        _mm_storeu_si128(target++, _mm_unpackhi_epi16(ab_high, cd_high));
    }
}

static bool add_levels(const int8_t *restrict levels, Size count, int32_t *restrict sums) {
    uint8_t highest = 0; // counted from the lowest level allowed, so that lower ones wrap round
    for (Size i = 0; i < count; i++) {
        const uint8_t height = (uint8_t)(levels[i] + MOST_LEVEL);
        highest = height > highest ? height : highest;
        sums[i] += levels[i];
    }
    return highest <= 2 * MOST_LEVEL;
}

bool pack(Matrix matrix, int8_t *levels, int32_t *sums) {
    const Size inputs = round_up(matrix.rows, LINE);
    bool fits = true;
    memset(sums, 0, (size_t)round_up(matrix.columns, BLOCK) * sizeof *sums);
    for (Size first = 0; first < inputs; first += LINE) {
        for (Size input = first; input < smaller(first + LINE, matrix.rows); input++)
            fits &= add_levels((const int8_t *)byte_row(matrix, input), matrix.columns, sums);
        for (Size output = 0; output < matrix.columns; output += BLOCK)
            pack_line(matrix, first, output, (void *)(levels + output * inputs + first * BLOCK));
    }
    return fits;
}
