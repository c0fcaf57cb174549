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

static inline void store_group(const __m128i inputs[GROUP], __m128i *target) {
    __m128i ab_low = _mm_unpacklo_epi8(inputs[0], inputs[1]);
    __m128i ab_high = _mm_unpackhi_epi8(inputs[0], inputs[1]);
    __m128i cd_low = _mm_unpacklo_epi8(inputs[2], inputs[3]);
    __m128i cd_high = _mm_unpackhi_epi8(inputs[2], inputs[3]);
    _mm_storeu_si128(target++, _mm_unpacklo_epi16(ab_low, cd_low));
    _mm_storeu_si128(target++, _mm_unpackhi_epi16(ab_low, cd_low));
    _mm_storeu_si128(target++, _mm_unpacklo_epi16(ab_high, cd_high));
    _mm_storeu_si128(target++, _mm_unpackhi_epi16(ab_high, cd_high));
}

// Four products with bytes fit in 16 bits if neither sign's weights add up to more than 128.
static inline bool is_heavy(const __m128i inputs[TWO_GROUPS]) {
    const __m128i middle = _mm_set1_epi8(MOST_LEVEL), zero = _mm_setzero_si128();
    __m128i positive[2] = {zero, zero}, negative[2] = {zero, zero};
    for (int i = 0; i < TWO_GROUPS; i++) {
        const int pair = i % GROUP / 2;
        const __m128i raised = _mm_add_epi8(inputs[i], middle);
        positive[pair] = _mm_adds_epu8(positive[pair], _mm_subs_epu8(raised, middle));
        negative[pair] = _mm_adds_epu8(negative[pair], _mm_subs_epu8(middle, raised));
    }
    const __m128i most = _mm_max_epu8(_mm_max_epu8(positive[0], positive[1]),
                                      _mm_max_epu8(negative[0], negative[1]));
    const __m128i excess = _mm_subs_epu8(most, _mm_set1_epi8((char)128));
    return _mm_movemask_epi8(_mm_cmpeq_epi8(excess, zero)) != 0xffff;
}

// A line of inputs, for one block.
static void pack_line(Matrix matrix, Size first, Size output, __m128i *target, uint8_t *heavy) {
    for (Size input = first; input < first + LINE; input += TWO_GROUPS, target += TWO_GROUPS) {
        __m128i inputs[TWO_GROUPS];
        for (int i = 0; i < TWO_GROUPS; i++)
            inputs[i] = load_block(matrix, input + i, output);
        store_group(inputs, target);
        store_group(inputs + GROUP, target + GROUP);
        *heavy++ = is_heavy(inputs);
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

bool pack(Matrix matrix, int8_t *levels, int32_t *sums, uint8_t *heavy) {
    const Size inputs = round_up(matrix.rows, LINE);
    bool fits = true;
    memset(sums, 0, (size_t)round_up(matrix.columns, BLOCK) * sizeof *sums);
    for (Size first = 0; first < inputs; first += LINE) {
        for (Size input = first; input < smaller(first + LINE, matrix.rows); input++)
            fits &= add_levels((const int8_t *)byte_row(matrix, input), matrix.columns, sums);
        for (Size output = 0; output < matrix.columns; output += BLOCK) {
            const Size place = output * inputs + first * BLOCK;
            pack_line(matrix, first, output, (void *)(levels + place),
                      heavy + place / (BLOCK * TWO_GROUPS));
        }
    }
    return fits;
}
