// AMX's tile instructions in plain C, as Intel's manual gives them, for processors that lack them.
// `make sanitize` puts this before every source, so the sanitisers see what a tile reads and
// writes.
#define _GNU_SOURCE 1
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EMULATED_TILES

#ifdef AMX

static _Thread_local struct {
    uint8_t palette, start_row, reserved[14];
    uint16_t row_bytes[16];
    uint8_t rows[16];
} shapes;
static _Thread_local uint8_t tiles[8][16][64];

static void fault_unless(int condition) {
    if (!condition)
        abort();
}

static void check_tile(int tile) { fault_unless(shapes.palette == 1 && shapes.rows[tile] > 0); }

static void load_shapes(const void *configuration) {
    memcpy(&shapes, configuration, 64);
    fault_unless(shapes.palette == 1 && shapes.start_row == 0);
    for (int i = 0; i < 14; i++)
        fault_unless(shapes.reserved[i] == 0);
    for (int i = 0; i < 16; i++)
        fault_unless(shapes.rows[i] <= (i < 8 ? 16 : 0) && shapes.row_bytes[i] <= (i < 8 ? 64 : 0));
    memset(tiles, 0, sizeof tiles);
}

static void load_tile(int tile, const void *source, long stride) {
    check_tile(tile);
    for (int row = 0; row < shapes.rows[tile]; row++)
        memcpy(tiles[tile][row], (const char *)source + row * stride, shapes.row_bytes[tile]);
}

static void store_tile(int tile, void *target, long stride) {
    check_tile(tile);
    for (int row = 0; row < shapes.rows[tile]; row++)
        memcpy((char *)target + row * stride, tiles[tile][row], shapes.row_bytes[tile]);
}

static void multiply_tiles(int sums, int a, int b) {
    check_tile(sums);
    fault_unless(shapes.rows[sums] == shapes.rows[a] && shapes.row_bytes[a] == 4 * shapes.rows[b] &&
                 shapes.row_bytes[sums] == shapes.row_bytes[b]);
    for (int m = 0; m < shapes.rows[sums]; m++)
        for (int n = 0; n < shapes.row_bytes[sums]; n += 4) {
            int32_t sum;
            memcpy(&sum, &tiles[sums][m][n], 4);
            for (int k = 0; k < shapes.row_bytes[a]; k++)
                sum += tiles[a][m][k] * (int8_t)tiles[b][k / 4][n + k % 4];
            memcpy(&tiles[sums][m][n], &sum, 4);
        }
}

#undef _tile_loadd
#undef _tile_stored
#undef _tile_zero
#undef _tile_dpbusd
#define _tile_loadconfig load_shapes
#define _tile_release() memset(&shapes, 0, sizeof shapes)
#define _tile_loadd load_tile
#define _tile_stored store_tile
#define _tile_zero(tile) (check_tile(tile), memset(tiles[tile], 0, sizeof tiles[tile]))
#define _tile_dpbusd multiply_tiles

#endif
