// The kernels that work row by row: quantising, layer norm, look-up and sums.
#pragma once

#include <math.h>

#include "vectors.h"

// A row's sums are slow to arrive, so the steps that wait for them take several rows in turn.
enum { ROWS_AT_ONCE = 8 };

INLINE Floats largest_magnitudes(const float *x, Size width, Floats largest) {
    for (Size i = 0; i < width; i += LANES)
        largest = maximum(largest, magnitude(load(x + i, width - i)));
    return largest;
}

INLINE float scale_for(Floats largest) {
    return maximum_of(maximum(largest, splat(1e-20f))) * (1.0f / 127);
}

INLINE void write_levels(const float *x, Size width, float scale, float zero, uint8_t *levels) {
    const Floats inverse = splat(1 / scale);
    for (Size i = 0; i < width; i += LANES)
        store_levels(levels + i, multiply_add(load(x + i, width - i), inverse, splat(zero)),
                     width - i);
}

INLINE void quantize_rows(Matrix x, Size first, Size stop, Quantized out) {
    for (Size row = first; row < stop; row++)
        out.scales[row] =
            out.step ? out.step
                     : scale_for(largest_magnitudes(float_row(x, row), x.columns, splat(0)));
    for (Size row = first; row < stop; row++)
        write_levels(float_row(x, row), x.columns, out.scales[row], out.zero,
                     byte_row(out.levels, row));
}

static void quantize(Matrix x, Quantized out) {
    for (Size first = 0; first < x.rows; first += ROWS_AT_ONCE)
        quantize_rows(x, first, smaller(first + ROWS_AT_ONCE, x.rows), out);
}

// A convolution's input: [x[row − dilation]; x[row]; x[row + dilation]]. A neighbour counts as 0
// if it is further off than the `before` or `after` rows that the same passage has.
static void quantize_neighbours(Matrix x, const int64_t *before, const int64_t *after,
                                Size dilation, Quantized out) {
    const Size width = x.columns;
    for (Size first = 0; first < x.rows; first += ROWS_AT_ONCE) {
        const Size stop = smaller(first + ROWS_AT_ONCE, x.rows);
        const float *parts[ROWS_AT_ONCE][3];
        for (Size row = first; row < stop; row++) {
            const bool has_left = before[row] >= dilation && row >= dilation;
            const bool has_right = after[row] >= dilation && x.rows - row > dilation;
            const float **own = parts[row - first];
            own[0] = has_left ? float_row(x, row - dilation) : NULL;
            own[1] = float_row(x, row);
            own[2] = has_right ? float_row(x, row + dilation) : NULL;
            Floats largest = splat(0);
            UNROLLED for (int part = 0; part < 3; part++) {
                if (own[part])
                    largest = largest_magnitudes(own[part], width, largest);
            }
            out.scales[row] = out.step ? out.step : scale_for(largest);
        }
        for (Size row = first; row < stop; row++) {
            UNROLLED for (int part = 0; part < 3; part++) {
                uint8_t *levels = byte_row(out.levels, row) + part * width;
                if (parts[row - first][part])
                    write_levels(parts[row - first][part], width, out.scales[row], out.zero,
                                 levels);
                else
                    memset(levels, (int)out.zero, (size_t)width);
            }
        }
    }
}

INLINE float mean_of(const float *x, Size width) {
    Floats total = splat(0);
    for (Size i = 0; i < width; i += LANES)
        total += load(x + i, width - i);
    return sum_of(total) / (float)width;
}

INLINE float variance_of(const float *x, Size width, float mean) {
    Floats total = splat(0);
    for (Size i = 0; i < width; i += LANES) {
        Floats deviation = first_or(load(x + i, width - i) - mean, width - i, splat(0));
        total = multiply_add(deviation, deviation, total);
    }
    return sum_of(total) / (float)width;
}

// x = gain ⊙ (x − mean) / √(variance + epsilon) + bias, in place, and into `out` if it is given.
static void layer_norm(Matrix x, const float *gain, const float *bias, float epsilon,
                       Quantized out) {
    const Size width = x.columns;
    for (Size first = 0; first < x.rows; first += ROWS_AT_ONCE) {
        const Size rows = smaller(ROWS_AT_ONCE, x.rows - first);
        float means[ROWS_AT_ONCE], factors[ROWS_AT_ONCE];
        for (Size r = 0; r < rows; r++)
            means[r] = mean_of(float_row(x, first + r), width);
        for (Size r = 0; r < rows; r++)
            factors[r] = 1 / sqrtf(variance_of(float_row(x, first + r), width, means[r]) + epsilon);
        for (Size r = 0; r < rows; r++) {
            float *own = float_row(x, first + r);
            const Floats mean = splat(means[r]), factor = splat(factors[r]);
            for (Size i = 0, left = width; left > 0; i += LANES, left -= LANES) {
                Floats normal = (load(own + i, left) - mean) * factor;
                store(own + i, multiply_add(normal, load(gain + i, left), load(bias + i, left)),
                      left);
            }
        }
        if (out.levels.data)
            quantize_rows(x, first, first + rows, out);
    }
}

INLINE void look_up_as(Matrix table, bool bytes, const float *scales, Matrix indices, bool add,
                       Matrix out) {
    const Size width = table.columns;
    for (Size row = 0; row < indices.rows; row++) {
        const int64_t *own = (const int64_t *)indices.data + row * indices.stride;
        for (Size column = 0; column < indices.columns; column++) {
            const Size index = own[column];
            const Floats scale = splat(scales[index]);
            float *target = float_row(out, row) + column * width;
            for (Size i = 0, left = width; left > 0; i += LANES, left -= LANES) {
                Floats x = bytes ? load_levels((const int8_t *)byte_row(table, index) + i, left)
                                 : load(float_row(table, index) + i, left);
                store(target + i, add ? load(target + i, left) + x * scale : x * scale, left);
            }
        }
    }
}

// out[row] = or += the table's rows indices[row], each times its scale, side by side.
static void look_up(Matrix table, bool bytes, const float *scales, Matrix indices, bool add,
                    Matrix out) {
    if (bytes && !add)
        look_up_as(table, true, scales, indices, false, out);
    else
        look_up_as(table, bytes, scales, indices, add, out);
}

// total += factor · x
static void add_scaled(Matrix x, float factor, Matrix total) {
    for (Size row = 0; row < x.rows; row++) {
        float *source = float_row(x, row), *target = float_row(total, row);
        for (Size i = 0, left = x.columns; left > 0; i += LANES, left -= LANES)
            store(target + i,
                  multiply_add(load(source + i, left), splat(factor), load(target + i, left)),
                  left);
    }
}
