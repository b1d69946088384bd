"""SplitMix64 (Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators")."""

from libc.stdint cimport uint16_t, uint64_t


cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return mix(state[0])


cdef inline double random_fraction(uint64_t* state) noexcept nogil:
    """Draw uniformly from [0, 1)."""
    return (random_bits(state) >> 11) * (1.0 / 9007199254740992.0)


cdef inline uint16_t random_short(uint64_t* state) noexcept nogil:
    """Draw 16 bits for the price of one multiplication, by a linear congruential step."""
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return state[0] >> 48
