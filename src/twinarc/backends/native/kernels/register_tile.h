// The inner product in vector registers: a few rows of bytes times a few blocks of weights.
#pragma once

#include "vectors.h"

// As many sums as the registers hold.
#if LANES == 16
enum { REGISTER_ROWS = 6, TILE_BLOCKS = 4 };
#elif defined(VNNI)
enum { REGISTER_ROWS = 6, TILE_BLOCKS = 1 };
#else
enum { REGISTER_ROWS = 4, TILE_BLOCKS = 1 };
#endif
enum { TILE_COLUMNS = TILE_BLOCKS * BLOCK, BLOCK_VECTORS = BLOCK / LANES };

// Two tiles fetch all the next weights, so even one short sentence hardly waits for memory.
enum { FETCHED_BLOCKS = (TILE_BLOCKS + 1) / 2 };

typedef struct {
    const uint8_t *x;
    const int8_t *weights;
    const uint8_t *heavy;
    const int8_t *upcoming; // weights to fetch into the cache meanwhile
    Size x_stride, block_stride, inputs;
    int32_t (*sums)[TILE_COLUMNS];
} Tile;

typedef Ints Sums[REGISTER_ROWS][TILE_COLUMNS / LANES];

// The additions are assembly, because GCC would otherwise copy every sum to another register at
// each step.
INLINE Ints add_halves(Ints sums, Ints halves) {
    Ints wholes = VECTOR(madd_epi16)(halves, VECTOR(set1_epi16)(1));
    __asm__("vpaddd %1, %0, %0" : "+v"(sums) : "v"(wholes));
    return sums;
}

// Add four products of bytes to each lane.
INLINE Ints add_products(Ints sums, Ints x, Ints weights) {
#if defined(VNNI) && LANES == 16
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(x), "v"(weights));
#elif defined(VNNI)
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(x), "x"(weights));
#else
    sums = add_halves(sums, VECTOR(maddubs_epi16)(x, weights));
#endif
    return sums;
}

// A row's group of inputs, in every lane.
INLINE Ints inputs_at(const Tile *tile, int row, Size input) {
    int32_t group;
    memcpy(&group, tile->x + row * tile->x_stride + input, GROUP);
    return VECTOR(set1_epi32)(group);
}

INLINE Ints weights_at(const Tile *tile, int vector, Size input) {
    const int8_t *block = tile->weights + vector / BLOCK_VECTORS * tile->block_stride;
    return load_ints(block + input * BLOCK + vector % BLOCK_VECTORS * LANES * GROUP);
}

INLINE void fetch_upcoming(const Tile *tile, Size input) {
    UNROLLED for (int line = 0; line < FETCHED_BLOCKS; line++) {
        const Size ahead = input * BLOCK * FETCHED_BLOCKS + line * LINE;
        __builtin_prefetch((const void *)((uintptr_t)tile->upcoming + (uintptr_t)ahead));
    }
}

INLINE void add_group(const Tile *tile, int rows, int vectors, Size input, Sums sums) {
    Ints weights[TILE_COLUMNS / LANES];
    UNROLLED for (int v = 0; v < vectors; v++) { weights[v] = weights_at(tile, v, input); }
    fetch_upcoming(tile, input);
    UNROLLED for (int row = 0; row < rows; row++) {
        const Ints x = inputs_at(tile, row, input);
        UNROLLED for (int v = 0; v < vectors; v++) {
            sums[row][v] = add_products(sums[row][v], x, weights[v]);
        }
    }
}

#if LANES == 8 && !defined(VNNI)

// AVX2's limit is its multiplier. Nearly always, two groups can share one widening product.
enum { STEP = TWO_GROUPS };

INLINE void add_step(const Tile *tile, int rows, int vectors, Size input, Sums sums) {
    if (__builtin_expect(tile->heavy[(size_t)input / TWO_GROUPS], 0)) {
        add_group(tile, rows, vectors, input, sums);
        add_group(tile, rows, vectors, input + GROUP, sums);
        return;
    }
    fetch_upcoming(tile, input);
    fetch_upcoming(tile, input + GROUP);
    UNROLLED for (int row = 0; row < rows; row++) {
        const Ints x = inputs_at(tile, row, input), next = inputs_at(tile, row, input + GROUP);
        UNROLLED for (int v = 0; v < vectors; v++) {
            Ints first = _mm256_maddubs_epi16(x, weights_at(tile, v, input));
            Ints second = _mm256_maddubs_epi16(next, weights_at(tile, v, input + GROUP));
            sums[row][v] = add_halves(sums[row][v], _mm256_add_epi16(first, second));
        }
    }
}

#else
enum { STEP = GROUP };
#define add_step add_group
#endif

// `rows` and `blocks` are constants, so the loops over them unroll and the sums stay in registers.
INLINE void multiply_fixed(const Tile *tile, int rows, int blocks) {
    const int vectors = blocks * BLOCK_VECTORS;
    Sums sums;
    UNROLLED for (int row = 0; row < rows; row++) {
        UNROLLED for (int v = 0; v < vectors; v++) { sums[row][v] = WHOLE(setzero)(); }
    }
    Size input = 0;
    do
        add_step(tile, rows, vectors, input, sums);
    while ((input += STEP) < tile->inputs);
    int32_t (*out)[TILE_COLUMNS] = tile->sums;
    UNROLLED for (int row = 0; row < rows; row++) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            store_ints(out[row] + v * LANES, sums[row][v]);
        }
    }
}

INLINE void multiply_rows(const Tile *tile, int rows, Size blocks) {
    UNROLLED for (int count = 1; count <= TILE_BLOCKS; count++) {
        if (blocks == count)
            multiply_fixed(tile, rows, count);
    }
}

// Fill the sums of the first few of `rows` rows, and return how many that was.
static __attribute__((noinline)) Size multiply_in_registers(const Tile *tile, Size rows,
                                                            Size blocks) {
    rows = smaller(rows, REGISTER_ROWS);
    UNROLLED for (int count = 1; count <= REGISTER_ROWS; count++) {
        if (rows == count)
            multiply_rows(tile, count, blocks);
    }
    return rows;
}
