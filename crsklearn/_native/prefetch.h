// Asking for memory before it is needed, which Cython cannot express.
#pragma once

#if defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace crsklearn {

inline void prefetch(const void* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
    asm volatile("");  // or GCC drops every call to a function that does nothing else
#elif defined(_M_X64)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

}  // namespace crsklearn
