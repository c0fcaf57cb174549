// The kernels that relate the rows of one sentence: attention, and the scores of all pairs.
//
// Each transposes a vector's worth of rows, so that a lane stands for a row. `scratch` has room
// for a vector for each column and then for each of a sentence's rows, both counts rounded up to
// WIDEST_VECTOR.
#pragma once

#include <math.h>

#include "functions.h"

// The floats from (row, column) on.
INLINE Matrix part_of(Matrix x, Size row, Size rows, Size column, Size columns) {
    return (Matrix){float_row(x, row) + column, rows, columns, x.stride};
}

// columns[c][lane] = scale · x[lane][c], for up to LANES rows.
static void transpose_rows(Matrix x, float scale, Floats *columns) {
    for (Size column = 0; column < x.columns; column += LANES) {
        Floats square[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            square[lane] =
                load(float_row(x, smaller(lane, x.rows - 1)) + column, x.columns - column);
        }
        transpose(square);
        UNROLLED for (int i = 0; i < LANES; i++) { columns[column + i] = square[i] * scale; }
    }
}

INLINE void dot_fixed(Matrix x, Size first, int rows, const Floats *columns, Floats *dots) {
    const float *own[8];
    Floats sums[8];
    UNROLLED for (int r = 0; r < rows; r++) {
        own[r] = float_row(x, smaller(first + r, x.rows - 1));
        sums[r] = splat(0);
    }
    for (Size c = 0; c < x.columns; c++) {
        UNROLLED for (int r = 0; r < rows; r++) {
            sums[r] = multiply_add(columns[c], splat(own[r][c]), sums[r]);
        }
    }
    UNROLLED for (int r = 0; r < rows; r++) { dots[first + r] = sums[r]; }
}

// dots[row] = Σ x[row][c] · columns[c]
static void dot_rows(Matrix x, const Floats *columns, Floats *dots) {
    Size row = 0;
    for (; x.rows - row > 4; row += 8)
        dot_fixed(x, row, 8, columns, dots);
    if (row < x.rows)
        dot_fixed(x, row, 4, columns, dots);
}

// Turn each lane's scores into weights, and return what would make those sum to 1.
static Floats exponentiate(Floats *scores, Size count) {
    Floats top = scores[0], total = splat(0);
    for (Size i = 1; i < count; i++)
        top = maximum(top, scores[i]);
    for (Size i = 0; i < count; i++)
        total += scores[i] = exponential(scores[i] - top);
    return 1 / total;
}

// Four rows of `out` from `first`, in one vector of `left` columns or in two whole ones.
INLINE void weigh_fixed(const Floats *weights, const float *factors, Matrix values, Size first,
                        Size column, int vectors, Size left, Matrix out) {
    Floats sums[4][2] = {0};
    for (Size row = 0; row < values.rows; row++) {
        const float *weight = (const float *)(weights + row) + first;
        UNROLLED for (int v = 0; v < vectors; v++) {
            Floats value = load(float_row(values, row) + column + v * LANES, left);
            UNROLLED for (int r = 0; r < 4; r++) {
                sums[r][v] = multiply_add(value, splat(weight[r]), sums[r][v]);
            }
        }
    }
    UNROLLED for (int r = 0; r < 4; r++) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            if (first + r < out.rows)
                store(float_row(out, first + r) + column + v * LANES,
                      sums[r][v] * factors[first + r], left);
        }
    }
}

// out[lane] = factors[lane] · Σ weights[row][lane] · values[row]
static void weigh_values(const Floats *weights, Floats factors, Matrix values, Matrix out) {
    float each[LANES];
    store(each, factors, LANES);
    for (Size first = 0; first < out.rows; first += 4) {
        Size column = 0;
        for (; out.columns - column >= 2 * LANES; column += 2 * LANES)
            weigh_fixed(weights, each, values, first, column, 2, LANES, out);
        for (; column < out.columns; column += LANES)
            weigh_fixed(weights, each, values, first, column, 1, out.columns - column, out);
    }
}

// out = softmax(scale · Q·Kᵀ)·V, for each sentence and head. A lane is a query.
static void attend(Matrix queries, Matrix keys, Matrix values, Sentences sentences, Size heads,
                   float scale, float *scratch, Matrix out) {
    const Size width = keys.columns / heads, value_width = values.columns / heads;
    Floats *columns = (Floats *)scratch, *scores = columns + round_up(width, WIDEST_VECTOR);
    for (Size s = 0; s < sentences.count; s++) {
        const Size start = sentences.offsets[s], stop = sentences.offsets[s + 1], n = stop - start;
        for (Size head = 0; head < heads; head++) {
            for (Size row = start; row < stop; row += LANES) {
                const Size rows = smaller(LANES, stop - row);
                transpose_rows(part_of(queries, row, rows, head * width, width), scale, columns);
                dot_rows(part_of(keys, start, n, head * width, width), columns, scores);
                weigh_values(scores, exponentiate(scores, n),
                             part_of(values, start, n, head * value_width, value_width),
                             part_of(out, row, rows, head * value_width, value_width));
            }
        }
    }
}

// out = scale · left·rightᵀ, as one square matrix after another. A lane is a row of `right`.
static void pair_products(Matrix left, Matrix right, Sentences sentences, float scale,
                          float *scratch, float *out) {
    const Size width = left.columns;
    Floats *columns = (Floats *)scratch, *dots = columns + round_up(width, WIDEST_VECTOR);
    for (Size s = 0; s < sentences.count; s++) {
        const Size start = sentences.offsets[s], n = sentences.offsets[s + 1] - start;
        for (Size j = 0; j < n; j += LANES) {
            const Size rows = smaller(LANES, n - j);
            transpose_rows(part_of(right, start + j, rows, 0, width), scale, columns);
            dot_rows(part_of(left, start, n, 0, width), columns, dots);
            for (Size i = 0; i < n; i++)
                store(out + i * n + j, dots[i], rows);
        }
        out += n * n;
    }
}

// total = log(exp(total) + exp(log_weight) · softmax(logits)), along the rows of square matrices.
static void add_softmax(const float *logits, Sentences sentences, float log_weight, float *total) {
    for (Size s = 0; s < sentences.count; s++) {
        const Size n = sentences.offsets[s + 1] - sentences.offsets[s];
        for (Size row = 0; row < n; row++, logits += n, total += n) {
            Floats tops = splat(logits[0]), sums = splat(0);
            for (Size j = 0; j < n; j += LANES)
                tops = maximum(tops, first_or(load(logits + j, n - j), n - j, tops));
            const float top = maximum_of(tops);
            for (Size j = 0; j < n; j += LANES)
                sums += first_or(exponential(load(logits + j, n - j) - top), n - j, splat(0));
            const float shift = log_weight - logf(sum_of(sums));
            for (Size j = 0; j < n; j += LANES) {
                Floats own = load(logits + j, n - j) - top + shift;
                store(total + j, log_add_exp(load(total + j, n - j), own), n - j);
            }
        }
    }
}
