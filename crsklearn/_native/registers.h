// A few numbers held in vector registers, and the choice of registers at run time.
//
// Nothing here fuses a multiplication with an addition or reorders a sum, so results do not depend
// on the registers' width.
#pragma once

#include <cstring>

namespace crsklearn {

template <class Number, int LANES> struct Register { typedef Number Type; };
#if defined(__GNUC__)
template <> struct Register<double, 2> { typedef double Type __attribute__((vector_size(16))); };
template <> struct Register<double, 4> { typedef double Type __attribute__((vector_size(32))); };
template <> struct Register<float, 4> { typedef float Type __attribute__((vector_size(16))); };
template <> struct Register<float, 8> { typedef float Type __attribute__((vector_size(32))); };
#endif

// N numbers in registers of up to BYTES each. A loop over so few would cost more than their sums.
template <class Number, int N, int BYTES>
struct Registers {
    static const int WIDEST = BYTES / sizeof(Number), NARROWEST = 16 / sizeof(Number);
    static const int LANES = !BYTES ? 1 : N >= WIDEST ? WIDEST : N >= NARROWEST ? NARROWEST : 1;
    typename Register<Number, LANES>::Type head;
    Registers<Number, N - LANES, BYTES> tail;

    void load(const Number* from) {
        std::memcpy(&head, from, sizeof head);
        tail.load(from + LANES);
    }
    void store(Number* to) const {
        std::memcpy(to, &head, sizeof head);
        tail.store(to + LANES);
    }
    void add(Number factor, const Registers& term) {
        head += factor * term.head;
        tail.add(factor, term.tail);
    }
};

template <class Number, int BYTES>
struct Registers<Number, 0, BYTES> {
    void load(const Number*) {}
    void store(Number*) const {}
    void add(Number, const Registers&) {}
};

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define CRSKLEARN_MAY_HAVE_AVX2
template <class Kernel>
__attribute__((target("avx2"), flatten)) void run_with_avx2(const Kernel& kernel) {
    kernel.template run<32>();
}
#endif

// Calls `kernel.run<BYTES>()` with the widest registers that this processor has.
template <class Kernel>
inline void run_widest(const Kernel& kernel) {
#ifdef CRSKLEARN_MAY_HAVE_AVX2
    if (__builtin_cpu_supports("avx2")) return run_with_avx2(kernel);
#endif
#if defined(__GNUC__)
    kernel.template run<16>();  // SSE2 on any x86-64, NEON on Arm
#else
    kernel.template run<0>();
#endif
}

}  // namespace crsklearn
