// The few lines that need more of the processor than Cython can express.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#if defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace crsklearn {

#if defined(__GNUC__)

inline void prefetch(const void* address) { __builtin_prefetch(address); }

// SSE on any x86-64, NEON on Arm.
typedef float Quad __attribute__((vector_size(16)));

inline void add_scaled(Quad& total, float factor, const Quad& term) { total += factor * term; }

#else

#if defined(_M_X64)
inline void prefetch(const void* address) {
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
}
#else
inline void prefetch(const void*) {}
#endif

struct Quad { float lanes[4]; };

inline void add_scaled(Quad& total, float factor, const Quad& term) {
    for (int lane = 0; lane < 4; ++lane) total.lanes[lane] += factor * term.lanes[lane];
}

#endif

// Sums some columns in registers. It reads up to three cells past them, and ignores those.
template <int N_QUADS>
inline void add_columns(
    const float* const* rows, const float* factors, int n_rows, int first, int size, float* out
) {
    Quad totals[N_QUADS] = {};
    for (int row = 0; row < n_rows; ++row) {
        for (int quad = 0; quad < N_QUADS; ++quad) {
            Quad term;
            std::memcpy(&term, rows[row] + first + 4 * quad, sizeof term);
            add_scaled(totals[quad], factors[row], term);
        }
    }
    float sums[4 * N_QUADS];
    std::memcpy(sums, totals, sizeof sums);
    for (int column = 0; column < size; ++column) out[first + column] += sums[column];
}

// Four rows at a time, so that no addition waits for the one before.
inline void add_scattered_columns(
    const float* const* rows, const float* factors, int n_rows, const std::vector<int>& columns,
    float* out
) {
    int row = 0;
    for (; row + 4 <= n_rows; row += 4) {
        const float *a = rows[row], *b = rows[row + 1], *c = rows[row + 2], *d = rows[row + 3];
        const float p = factors[row], q = factors[row + 1], r = factors[row + 2], s = factors[row + 3];
        for (int i : columns) out[i] += (p * a[i] + q * b[i]) + (r * c[i] + s * d[i]);
    }
    for (; row < n_rows; ++row) {
        for (int i : columns) out[i] += factors[row] * rows[row][i];
    }
}

// out += sum of factors[i] * rows[i], in the `wanted` columns at least; they are distinct.
inline void add_rows(
    const float* const* rows, const float* factors, int n_rows, int width,
    const std::vector<int>* wanted, float* out
) {
    if (wanted && 4 * wanted->size() < static_cast<size_t>(width)) {
        add_scattered_columns(rows, factors, n_rows, *wanted, out);
        return;
    }
    for (int first = 0; first < width; first += 24) {
        const int size = std::min(width - first, 24);
        switch ((size + 3) / 4) {
            case 1: add_columns<1>(rows, factors, n_rows, first, size, out); break;
            case 2: add_columns<2>(rows, factors, n_rows, first, size, out); break;
            case 3: add_columns<3>(rows, factors, n_rows, first, size, out); break;
            case 4: add_columns<4>(rows, factors, n_rows, first, size, out); break;
            case 5: add_columns<5>(rows, factors, n_rows, first, size, out); break;
            default: add_columns<6>(rows, factors, n_rows, first, size, out);
        }
    }
}

}  // namespace crsklearn
