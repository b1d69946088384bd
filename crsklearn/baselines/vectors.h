// Loops over vectors. Unlike BLAS, they cost little to call on a dozen numbers, and their results
// depend neither on a number of threads nor on the width of the processor's registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "crsklearn/_native/registers.h"

namespace crsklearn {

inline void add_multiple(
    double factor, const double* __restrict term, size_t size, double* __restrict out
) {
    for (size_t i = 0; i < size; ++i) out[i] += factor * term[i];
}

// Rows of an array that begin at `starts`, the r-th with the factor at r * stride.
struct WeightedRows {
    const int64_t* starts;
    const double* factors;
    size_t stride, size;
};

struct Gather {
    template <class Columns>
    static void run(WeightedRows rows, const double* cells, double* out) {
        Columns total, term;
        total.load(out);
        for (size_t row = 0; row < rows.size; ++row) {
            term.load(cells + rows.starts[row]);
            total.add(rows.factors[row * rows.stride], term);
        }
        total.store(out);
    }
};

struct Scatter {
    template <class Columns>
    static void run(WeightedRows rows, const double* vector, double* cells) {
        Columns total, term;
        term.load(vector);
        for (size_t row = 0; row < rows.size; ++row) {
            double* target = cells + rows.starts[row];
            total.load(target);
            total.add(rows.factors[row * rows.stride], term);
            total.store(target);
        }
    }
};

// Runs an operation on N columns at a time, and then on exactly as many as are left.
template <class Operation, int BYTES, int N>
struct InBlocks {
    static void run(WeightedRows rows, size_t width, const double* in, double* out) {
        for (; width >= N; width -= N, in += N, out += N) {
            Operation::template run<Registers<double, N, BYTES> >(rows, in, out);
        }
        if (width) InBlocks<Operation, BYTES, N - 1>::run(rows, width, in, out);
    }
};

template <class Operation, int BYTES>
struct InBlocks<Operation, BYTES, 0> {
    static void run(WeightedRows, size_t, const double*, double*) {}
};

template <class Operation>
struct Kernel {
    WeightedRows rows;
    size_t width;
    const double* in;
    double* out;

    template <int BYTES>
    void run() const {
        // Seven registers for the totals leave enough for the terms.
        InBlocks<Operation, BYTES, 7 * (BYTES ? BYTES / 8 : 1)>::run(rows, width, in, out);
    }
};

// out += sum of factors[r * stride] * (the row of `cells` that begins at starts[r]).
inline void add_combination(
    const double* cells, const int64_t* starts, const double* factors, size_t stride,
    size_t n_rows, size_t width, double* out
) {
    const WeightedRows rows = {starts, factors, stride, n_rows};
    run_widest(Kernel<Gather>{rows, width, cells, out});
}

// (the row of `cells` that begins at starts[r]) += factors[r] * term
inline void add_to_rows(
    double* cells, const int64_t* starts, const double* factors, size_t n_rows, size_t width,
    const double* term
) {
    const WeightedRows rows = {starts, factors, 1, n_rows};
    run_widest(Kernel<Scatter>{rows, width, term, cells});
}

// out = max(out, shift + term)
inline void keep_larger(
    double shift, const double* __restrict term, size_t size, double* __restrict out
) {
    for (size_t i = 0; i < size; ++i) out[i] = out[i] > shift + term[i] ? out[i] : shift + term[i];
}

// Several sums at once, so that no addition waits for the one before.
inline double dot(const double* a, const double* b, size_t size) {
    double sums[8] = {}, total = 0;
    size_t i = 0;
    for (; i + 8 <= size; i += 8) {
        for (size_t lane = 0; lane < 8; ++lane) sums[lane] += a[i + lane] * b[i + lane];
    }
    for (; i < size; ++i) total += a[i] * b[i];
    for (double sum : sums) total += sum;
    return total;
}

}  // namespace crsklearn
