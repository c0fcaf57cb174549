// The inner product in AMX's eight tiles: 0 to 3 hold sums, 4 and 5 rows, and 6 and 7 weights.
#pragma once

#include "register_tile.h"

enum { AMX_ROWS = 16, TILE_ROWS = 2 * AMX_ROWS };

// The configuration belongs to a thread, and other libraries may change it between our calls.
static void begin_tiles(void) {
    static const _Alignas(LINE) struct {
        uint8_t palette, start_row, reserved[14];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } configuration = {
        .palette = 1,
        .row_bytes = {LINE, LINE, LINE, LINE, LINE, LINE, LINE, LINE},
        .rows = {AMX_ROWS, AMX_ROWS, AMX_ROWS, AMX_ROWS, AMX_ROWS, AMX_ROWS, AMX_ROWS, AMX_ROWS},
    };
    _tile_loadconfig(&configuration);
}

static void end_tiles(void) { _tile_release(); }

// 16 rows, or 32 if `tall`, times one block, or two if `wide`.
INLINE void multiply_square(const Tile *tile, Size block, bool tall, bool wide) {
    const int8_t *weights = tile->weights + block * tile->block_stride;
    const Size x_stride = tile->x_stride, sums_stride = sizeof *tile->sums;
    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
    for (Size input = 0; input < tile->inputs; input += LINE) {
        _tile_loadd(4, tile->x + input, x_stride);
        _tile_loadd(6, weights + input * BLOCK, LINE);
        _tile_dpbusd(0, 4, 6);
        if (wide) {
            _tile_loadd(7, weights + tile->block_stride + input * BLOCK, LINE);
            _tile_dpbusd(1, 4, 7);
        }
        if (tall) {
            _tile_loadd(5, tile->x + AMX_ROWS * x_stride + input, x_stride);
            _tile_dpbusd(2, 5, 6);
        }
        if (tall && wide)
            _tile_dpbusd(3, 5, 7);
    }
    _tile_stored(0, tile->sums[0] + block * BLOCK, sums_stride);
    if (wide)
        _tile_stored(1, tile->sums[0] + (block + 1) * BLOCK, sums_stride);
    if (tall)
        _tile_stored(2, tile->sums[AMX_ROWS] + block * BLOCK, sums_stride);
    if (tall && wide)
        _tile_stored(3, tile->sums[AMX_ROWS] + (block + 1) * BLOCK, sums_stride);
}

// Fill the sums of the first few of `rows` rows, and return how many that was.
static Size multiply(const Tile *tile, Size rows, Size blocks) {
    if (rows < AMX_ROWS)
        return multiply_in_registers(tile, rows, blocks);
    const bool tall = rows >= TILE_ROWS;
    // Some compilers do not know that tile instructions read and write memory.
    __asm__ volatile("" ::: "memory");
    for (Size block = 0; block < blocks; block += 2)
        multiply_square(tile, block, tall, block + 1 < blocks);
    __asm__ volatile("" ::: "memory");
    return tall ? TILE_ROWS : AMX_ROWS;
}
