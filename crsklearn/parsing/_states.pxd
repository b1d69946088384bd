"""The states of a parse: a stack and a buffer of partial trees."""

from libc.stdint cimport uint32_t, uint64_t

from crsklearn._native.random cimport mix

# The columns of head 0. LEFT and RIGHT also number the heads that choose their arcs' relations.
cdef enum:
    SHIFT  # push the first word of the buffer
    LEFT  # pop a word, as a dependent of the first word of the buffer
    RIGHT  # pop a word, as a dependent of the word below it
    N_MOVES

cdef enum:
    NO_WORD = 0  # words count from 1


cdef struct Child:
    int word
    int relation  # its column, plus 1


# The dependents on one side of a word so far.
cdef struct Side:
    Child outer
    Child inner  # the one before it
    int size
    uint32_t relations  # a bit for each column; the rarest share the last


cdef struct Subtree:
    int word
    Side left
    Side right


# States point back to others, so stepping from one leaves it as it was.
cdef struct State:
    Subtree top  # of the stack; NO_WORD if that is empty
    Subtree front  # of the buffer
    int below  # the state whose stack is the rest of this one's
    int parent
    int n_moves
    int pending  # the move that awaits its relation, or SHIFT if none does
    int relation  # the column that led here, if the parent had a pending move
    uint64_t below_key


cdef inline void attach(Side* side, int word, int column) noexcept nogil:
    side.inner = side.outer
    side.outer = Child(word, column + 1)
    side.size += 1
    side.relations |= 1U << min(column, 31)


cdef inline uint64_t fold(uint64_t key, const Subtree* tree) noexcept nogil:
    """Hash all that templates can see of a subtree into `key`."""
    cdef const uint32_t* fields = <const uint32_t*>tree
    cdef size_t index
    for index in range(sizeof(Subtree) // sizeof(uint32_t)):
        key = (key + fields[index] + 1) * 0x9E3779B97F4A7C15ULL
    return mix(key)
