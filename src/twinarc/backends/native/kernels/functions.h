// The elementary functions that the networks need, each to about six digits.
#pragma once

#include "vectors.h"

// Highest power first.
INLINE Floats polynomial(Floats x, const float *coefficients, int count) {
    Floats total = splat(coefficients[0]);
    UNROLLED for (int i = 1; i < count; i++) {
        total = multiply_add(total, x, splat(coefficients[i]));
    }
    return total;
}

// eˣ = 2ⁿ·eʳ, for x ≤ 0. It stops at e⁻⁶⁰, since products that underflow are slow.
INLINE Floats exponential(Floats x) {
    static const float taylor[] = {1 / 720.f, 1 / 120.f, 1 / 24.f, 1 / 6.f, 1 / 2.f, 1, 1};
    x = maximum(splat(-60), x);
    Ints n = VECTOR(cvtps_epi32)(x * 1.44269504f);
    Floats rest = multiply_add(to_floats(n), splat(-0.693147181f), x);
    Ints power = VECTOR(slli_epi32)(VECTOR(add_epi32)(n, VECTOR(set1_epi32)(127)), 23);
    return polynomial(rest, taylor, 7) * (Floats)power;
}

// log(eᵃ + eᵇ) = max(a, b) + 2·artanh(t / (2 + t)), where t = e^−|a − b|
INLINE Floats log_add_exp(Floats a, Floats b) {
    static const float taylor[] = {2 / 11.f, 2 / 9.f, 2 / 7.f, 2 / 5.f, 2 / 3.f, 2};
    Floats t = exponential(-magnitude(a - b)), s = t / (t + 2);
    s = maximum(splat(1e-15f), s); // its square would underflow
    return multiply_add(s, polynomial(s * s, taylor, 6), maximum(a, b));
}

// x·Φ(x), with erfc(z) = p(z)⁻¹⁶ (Abramowitz and Stegun, formula 7.1.28)
INLINE Floats gelu(Floats x) {
    static const float p[] = {
        0.0000430638f, 0.0002765672f, 0.0001520143f, 0.0092705272f, 0.0422820123f, 0.0705230784f, 1,
    };
    Floats size = VECTOR(min_ps)(magnitude(x), splat(8));
    Floats power = polynomial(size * 0.707106781f, p, 7);
    UNROLLED for (int i = 0; i < 4; i++) { power *= power; }
    return multiply_add(size / power, splat(-0.5f), maximum(splat(0), x));
}

INLINE Floats activate(Floats x, Activation activation) {
    switch (activation) {
    case RELU:
        return maximum(splat(0), x);
    case LEAKY_RELU:
        return maximum(x * 0.1f, x);
    case GELU:
        return gelu(x);
    default:
        return x;
    }
}
