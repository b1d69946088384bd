// Loops over vectors. Unlike BLAS, they cost little to call on a dozen numbers, and their results
// depend neither on a number of threads nor on the width of the processor's registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace crsklearn {

inline void add_multiple(
    double factor, const double* __restrict term, size_t size, double* __restrict out
) {
    for (size_t i = 0; i < size; ++i) out[i] += factor * term[i];
}

template <int LANES> struct Register { typedef double Type; };
#if defined(__GNUC__)
template <> struct Register<2> { typedef double Type __attribute__((vector_size(16))); };
template <> struct Register<4> { typedef double Type __attribute__((vector_size(32))); };
const int PORTABLE_LANES = 2;  // SSE2 on any x86-64, NEON on Arm
#else
const int PORTABLE_LANES = 1;
#endif

// N numbers in registers of up to LANES each. A loop over so few would cost more than their sums.
template <int N, int LANES>
struct Held {
    static const int SIZE = N >= LANES ? LANES : N >= 2 ? 2 : 1;
    typename Register<SIZE>::Type head;
    Held<N - SIZE, LANES> tail;

    void load(const double* from) {
        std::memcpy(&head, from, sizeof head);
        tail.load(from + SIZE);
    }
    void store(double* to) const {
        std::memcpy(to, &head, sizeof head);
        tail.store(to + SIZE);
    }
    void add(double factor, const Held& term) {
        head += factor * term.head;
        tail.add(factor, term.tail);
    }
};

template <int LANES>
struct Held<0, LANES> {
    void load(const double*) {}
    void store(double*) const {}
    void add(double, const Held&) {}
};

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
template <class Operation, int LANES, int N = 5 * LANES>
struct InBlocks {
    static void run(WeightedRows rows, size_t width, const double* in, double* out) {
        for (; width >= N; width -= N, in += N, out += N) {
            Operation::template run<Held<N, LANES> >(rows, in, out);
        }
        if (width) InBlocks<Operation, LANES, N - 1>::run(rows, width, in, out);
    }
};

template <class Operation, int LANES>
struct InBlocks<Operation, LANES, 0> {
    static void run(WeightedRows, size_t, const double*, double*) {}
};

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define CRSKLEARN_MAY_HAVE_AVX2
template <class Operation>
__attribute__((target("avx2"), flatten))
void run_with_avx2(const WeightedRows& rows, size_t width, const double* in, double* out) {
    InBlocks<Operation, 4>::run(rows, width, in, out);
}
#endif

template <class Operation>
inline void run(const WeightedRows& rows, size_t width, const double* in, double* out) {
#ifdef CRSKLEARN_MAY_HAVE_AVX2
    if (__builtin_cpu_supports("avx2")) return run_with_avx2<Operation>(rows, width, in, out);
#endif
    InBlocks<Operation, PORTABLE_LANES>::run(rows, width, in, out);
}

// out += sum of factors[r * stride] * (the row of `cells` that begins at starts[r]).
inline void add_combination(
    const double* cells, const int64_t* starts, const double* factors, size_t stride,
    size_t n_rows, size_t width, double* out
) {
    const WeightedRows rows = {starts, factors, stride, n_rows};
    run<Gather>(rows, width, cells, out);
}

// (the row of `cells` that begins at starts[r]) += factors[r] * term
inline void add_to_rows(
    double* cells, const int64_t* starts, const double* factors, size_t n_rows, size_t width,
    const double* term
) {
    const WeightedRows rows = {starts, factors, 1, n_rows};
    run<Scatter>(rows, width, term, cells);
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
