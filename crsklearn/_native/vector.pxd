# std::vector, with every call that allocates declared to throw, so that a failure becomes a
# MemoryError. Under libcpp's declarations, one in `assign` would end the process. So would one in
# `a = b`, which cannot be declared: copy with `assign`.
cdef extern from "<vector>" namespace "std" nogil:
    cdef cppclass vector[T, ALLOCATOR=*]:
        ctypedef T value_type

        cppclass iterator:
            T& operator*()
            iterator operator++()
            iterator operator+(size_t)
            iterator operator-(size_t)
            ptrdiff_t operator-(iterator)
            bint operator==(iterator)
            bint operator!=(iterator)

        vector()
        void assign(size_t, const T&) except +
        void assign[Iterator](Iterator, Iterator) except +
        iterator insert(iterator, const T&) except +
        iterator insert(iterator, size_t, const T&) except +
        iterator insert[Iterator](iterator, Iterator, Iterator) except +
        void push_back(const T&) except +
        void reserve(size_t) except +
        void resize(size_t) except +
        void resize(size_t, const T&) except +

        bint operator==(const vector&)
        bint operator!=(const vector&)
        T& operator[](size_t)
        T& at(size_t) except +
        T& back()
        T* data()
        iterator begin()
        iterator end()
        bint empty()
        size_t size()

        void clear()
        iterator erase(iterator)
        iterator erase(iterator, iterator)
        void pop_back()
        void swap(vector&)
