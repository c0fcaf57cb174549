// The int8 product. All that follows it happens while a tile's sums are in the first-level cache.
#pragma once

#include "functions.h"

#ifdef AMX
#include "amx_tile.h"
#else
#include "register_tile.h"
enum { TILE_ROWS = REGISTER_ROWS };
static void begin_tiles(void) {}
static void end_tiles(void) {}
#define multiply multiply_in_registers
#endif

enum { CACHED_ROWS = 384 }; // that meet all the weights before the next ones do

typedef struct {
    Size row, rows, column, columns;
} Place;

// One vector of columns, down the tile's rows.
INLINE void finish_columns(const Product *p, const int32_t *sums, Place at, Activation activation,
                           Output output) {
    const Matrix floats = p->floats, levels = p->quantized.levels, factors = p->factors;
    const float *row_scales = p->x.scales;
    const Ints zero_sums = VECTOR(mullo_epi32)(load_ints(p->weights.sums + at.column),
                                               VECTOR(set1_epi32)((int)p->x.zero));
    const Floats scales = load(p->weights.scales + at.column, at.columns);
    const Floats bias = load(p->weights.bias + at.column, at.columns);
    const Floats inverse = splat(output == LEVELS ? 1 / p->quantized.step : 0);
    const Floats zero = splat(p->quantized.zero);
    const Size factor = output == BILINEAR ? at.column / floats.columns : 0;
    const Size column = at.column - factor * floats.columns;
    for (Size row = at.row; row < at.row + at.rows; row++, sums += TILE_COLUMNS) {
        Floats y = to_floats(VECTOR(sub_epi32)(load_ints(sums), zero_sums)) * scales;
        y = activate(multiply_add(y, splat(row_scales[row]), bias), activation);
        if (output == ADDED_FLOATS)
            y += load(float_row(floats, row) + column, at.columns);
        if (output == BILINEAR)
            y = multiply_add(y, splat(float_row(factors, row)[factor]),
                             load(float_row(floats, row) + column, at.columns));
        if (output == LEVELS)
            store_levels(byte_row(levels, row) + at.column, multiply_add(y, inverse, zero),
                         at.columns);
        else
            store(float_row(floats, row) + column, y, at.columns);
    }
}

INLINE void finish_as(const Product *p, const int32_t *sums, Place at, Activation activation,
                      Output output) {
    for (; at.columns >= LANES; at.columns -= LANES, at.column += LANES, sums += LANES)
        finish_columns(p, sums, (Place){at.row, at.rows, at.column, LANES}, activation, output);
    if (at.columns)
        finish_columns(p, sums, at, activation, output);
}

// Each activation and output gets a loop of its own, with no choice left inside it.
INLINE void finish(const Product *p, const int32_t *sums, Place at) {
    if (p->output == BILINEAR) {
        finish_as(p, sums, at, IDENTITY, BILINEAR);
        return;
    }
    UNROLLED for (Activation activation = IDENTITY; activation < ACTIVATIONS; activation++) {
        if (activation != p->activation)
            continue;
        if (p->output == LEVELS)
            finish_as(p, sums, at, activation, LEVELS);
        else if (p->output == ADDED_FLOATS)
            finish_as(p, sums, at, activation, ADDED_FLOATS);
        else
            finish_as(p, sums, at, activation, FLOATS);
    }
}

// One tile's width of weights, against the rows from `first` up to `stop`.
static void multiply_panel(const Product *product, Size first, Size stop, Size column) {
    const Product p = *product; // a copy, which no store can be suspected of changing
    _Alignas(LINE) int32_t sums[TILE_ROWS][TILE_COLUMNS];
    const Size block_stride = round_up(p.weights.inputs, LINE) * BLOCK;
    const Size all_blocks = round_up(p.weights.outputs, BLOCK) / BLOCK, block = column / BLOCK;
    const Size blocks = smaller(TILE_BLOCKS, all_blocks - block);
    Tile tile = {
        .weights = p.weights.levels + block * block_stride,
        .heavy = p.weights.heavy + block * block_stride / (BLOCK * TWO_GROUPS),
        .x_stride = p.x.levels.stride,
        .block_stride = block_stride,
        .inputs = p.weights.inputs,
        .sums = sums,
    };
    Place at = {first, 0, column, smaller(TILE_COLUMNS, p.weights.outputs - column)};
    const Size next_stop = smaller(block + blocks + TILE_BLOCKS, all_blocks);
    for (Size next = block + blocks; at.row < stop; at.row += at.rows, next += FETCHED_BLOCKS) {
        tile.x = byte_row(p.x.levels, at.row);
        tile.upcoming = next < next_stop ? p.weights.levels + next * block_stride : tile.weights;
        at.rows = multiply(&tile, stop - at.row, blocks);
        finish(&p, (const int32_t *)sums, at);
    }
}

static void product(const Product *p) {
    const Size rows = p->x.levels.rows;
    begin_tiles();
    for (Size first = 0; first < rows; first += CACHED_ROWS)
        for (Size column = 0; column < p->weights.outputs; column += TILE_COLUMNS)
            multiply_panel(p, first, smaller(first + CACHED_ROWS, rows), column);
    end_tiles();
    if (p->output == LEVELS)
        for (Size row = 0; row < rows; row++)
            p->quantized.scales[row] = p->quantized.step;
}
