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
    Size i = 0;
    for (; i + 4 * LANES <= width; i += 4 * LANES) {
        Floats four[4];
        UNROLLED for (int v = 0; v < 4; v++) {
            four[v] = multiply_add(load(x + i + v * LANES, LANES), inverse, splat(zero));
        }
        store_four_levels(levels + i, four);
    }
    for (; i < width; i += LANES)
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

// Each row has one running sum, and the rows of a group advance together, so that no addition
// waits for the one before it. A short group repeats its last row.
INLINE void means_of(float *const rows[ROWS_AT_ONCE], Size width, float means[ROWS_AT_ONCE]) {
    Floats totals[ROWS_AT_ONCE] = {0};
    for (Size i = 0; i < width; i += LANES) {
        UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) {
            totals[r] += load(rows[r] + i, width - i);
        }
    }
    UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) { means[r] = sum_of(totals[r]) / (float)width; }
}

INLINE void variances_of(float *const rows[ROWS_AT_ONCE], Size width, const float *means,
                         float variances[ROWS_AT_ONCE]) {
    Floats totals[ROWS_AT_ONCE] = {0};
    for (Size i = 0, left = width; left > 0; i += LANES, left -= LANES) {
        UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) {
            Floats deviation = first_or(load(rows[r] + i, left) - means[r], left, splat(0));
            totals[r] = multiply_add(deviation, deviation, totals[r]);
        }
    }
    UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) {
        variances[r] = sum_of(totals[r]) / (float)width;
    }
}

// Normalise one vector in place, and return its magnitudes.
INLINE Floats normalize(float *x, const float *gain, const float *bias, Size count, float mean,
                        float factor) {
    Floats y = multiply_add((load(x, count) - mean) * factor, load(gain, count), load(bias, count));
    store(x, y, count);
    return first_or(magnitude(y), count, splat(0));
}

// x = gain ⊙ (x − mean) / √(variance + epsilon) + bias, in place, and into `out` if it is given.
static void layer_norm(Matrix x, const float *gain, const float *bias, float epsilon,
                       Quantized out) {
    const Size width = x.columns;
    for (Size first = 0; first < x.rows; first += ROWS_AT_ONCE) {
        const Size count = smaller(ROWS_AT_ONCE, x.rows - first);
        float *rows[ROWS_AT_ONCE], means[ROWS_AT_ONCE], variances[ROWS_AT_ONCE];
        for (Size r = 0; r < ROWS_AT_ONCE; r++)
            rows[r] = float_row(x, first + smaller(r, count - 1));
        means_of(rows, width, means);
        variances_of(rows, width, means, variances);
        for (Size r = 0; r < count; r++) {
            const float mean = means[r], factor = 1 / sqrtf(variances[r] + epsilon);
            float *own = rows[r];
            Floats largest = splat(0);
            Size i = 0;
            for (; i + LANES <= width; i += LANES)
                largest =
                    maximum(largest, normalize(own + i, gain + i, bias + i, LANES, mean, factor));
            if (i < width)
                largest = maximum(largest,
                                  normalize(own + i, gain + i, bias + i, width - i, mean, factor));
            if (out.levels.data)
                out.scales[first + r] = out.step ? out.step : scale_for(largest);
        }
        for (Size r = 0; out.levels.data && r < count; r++)
            write_levels(rows[r], width, out.scales[first + r], out.zero,
                         byte_row(out.levels, first + r));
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
