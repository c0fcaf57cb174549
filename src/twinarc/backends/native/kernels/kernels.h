// What the kernels take, and the table that each kind of processor fills with its own.
//
// Kernels trust their arguments: module.c checks every size, offset and index first.
// A row's result never depends on the rows around it, other than those of its own sentence.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef ptrdiff_t Size;

enum {
    BLOCK = 16, // outputs whose weights lie together
    GROUP = 4,  // inputs that one lane multiplies at once
    TWO_GROUPS = 2 * GROUP,
    LINE = 64,             // bytes in a cache line, and in a row of an AMX tile
    MOST_INPUTS = 1 << 16, // so that a sum fits in 32 bits
    MOST_LEVEL = 64,       // of a weight, so that AVX2's sums of two fit in 16 bits
    WIDEST_VECTOR = 16,    // floats
};

static inline Size round_up(Size size, Size step) { return (size + step - 1) / step * step; }
static inline Size smaller(Size a, Size b) { return a < b ? a : b; }

// [rows, columns], with `stride` elements from one row to the next. `data` is NULL if left out.
typedef struct {
    void *data;
    Size rows, columns, stride;
} Matrix;

static inline float *float_row(Matrix matrix, Size row) {
    return (float *)matrix.data + row * matrix.stride;
}

static inline uint8_t *byte_row(Matrix matrix, Size row) {
    return (uint8_t *)matrix.data + row * matrix.stride;
}

// x[row] = scales[row] · (levels[row] − zero). Rows of levels are padded to whole lines.
// Every scale is `step`, or, if that is 0, the row's largest magnitude over 127.
typedef struct {
    Matrix levels;
    float *scales;
    float step, zero;
} Quantized;

// `levels` is [outputs / BLOCK][inputs / GROUP][BLOCK][GROUP], padded with zeros to whole blocks
// of outputs and whole lines of inputs. `sums` has each output's sum of levels.
//
// `heavy` is [outputs / BLOCK][inputs / TWO_GROUPS]. It marks the weights whose products could
// overflow if the sums of two that AVX2 makes were added, from one group to the next, in 16 bits.
typedef struct {
    const int8_t *levels;
    const int32_t *sums;
    const uint8_t *heavy;
    const float *scales, *bias;
    Size inputs, outputs;
} Weights;

typedef enum { IDENTITY, RELU, LEAKY_RELU, GELU, ACTIVATIONS } Activation;

// Where activation(x·W + bias) goes.
typedef enum {
    FLOATS,       // into `floats`
    ADDED_FLOATS, // onto `floats`, which is the residual
    LEVELS,       // into `quantized`, which has a fixed step
    BILINEAR, // as [factor][column], times `factors`, onto `floats`, whose rows are whole blocks
} Output;

typedef struct {
    Quantized x;
    Weights weights;
    Activation activation;
    Output output;
    Matrix floats, factors;
    Quantized quantized;
} Product;

// Sentence i has the rows from offsets[i] up to offsets[i + 1].
typedef struct {
    const int64_t *offsets;
    Size count, longest, pairs;
} Sentences;

typedef struct {
    void (*product)(const Product *product);
    void (*quantize)(Matrix x, Quantized out);
    void (*quantize_neighbours)(Matrix x, const int64_t *before, const int64_t *after,
                                Size dilation, Quantized out);
    void (*layer_norm)(Matrix x, const float *gain, const float *bias, float epsilon,
                       Quantized out);
    void (*look_up)(Matrix table, bool bytes, const float *scales, Matrix indices, bool add,
                    Matrix out);
    void (*add_scaled)(Matrix x, float factor, Matrix total);
    void (*attend)(Matrix queries, Matrix keys, Matrix values, Sentences sentences, Size heads,
                   float scale, float *scratch, Matrix out);
    void (*pair_products)(Matrix left, Matrix right, Sentences sentences, float scale,
                          float *scratch, float *out);
    void (*add_softmax)(const float *logits, Sentences sentences, float log_weight, float *total);
} Kernels;

// kind.c, compiled once for each.
extern const Kernels avx2_kernels, avx512_kernels, avx_vnni_kernels, vnni_kernels, amx_kernels;

// The kernels of this name, or NULL if this processor cannot run them.
const Kernels *kernels_named(const char *name);

// Lay [inputs, outputs] out as Weights has it. Returns whether all are within MOST_LEVEL.
bool pack(Matrix matrix, int8_t *levels, int32_t *sums, uint8_t *heavy);
