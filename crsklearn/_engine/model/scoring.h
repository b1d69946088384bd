// The innermost loop: adding up the weights of a row's features. See matrix.pxd for the layout.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "crsklearn/_native/registers.h"

namespace crsklearn {

// Reads like an array of extents, for rows that each end where the next one starts.
struct EndToEnd {
    struct Extent { uint32_t start, size; };
    const uint32_t* starts;

    Extent operator[](size_t row) const { return {starts[row], starts[row + 1] - starts[row]}; }
};

// A feature of the value 1. An array of ids is an array of these.
struct Indicator {
    static constexpr float value = 1;
    int32_t id;
};

template <class Extents, class Feature>
struct Scoring {
    static const int BLOCK = 48;  // as many columns as stay in registers
    const Feature *features, *end;
    Extents extents;
    const float* cells;
    int width;
    float* scores;

    template <int BYTES>
    void run() const {
        for (int first = 0; first < width; first += BLOCK) {
            add_block<BYTES>(first, std::integral_constant<int, 4>());
        }
    }

    // Finds the least multiple of 4 that covers the block.
    template <int BYTES, int N>
    void add_block(int first, std::integral_constant<int, N>) const {
        if (width - first <= N) return add_full_rows<BYTES, N>(first);
        add_block<BYTES>(first, std::integral_constant<int, N + 4>());
    }

    template <int BYTES>
    void add_block(int first, std::integral_constant<int, BLOCK>) const {
        add_full_rows<BYTES, BLOCK>(first);
    }

    // Reads up to three cells past a row, and ignores those.
    template <int BYTES, int N>
    void add_full_rows(int first) const {
        static const float zeros[N] = {};
        Registers<float, N, BYTES> total, term;
        total.load(zeros);
        for (const Feature* feature = features; feature != end; ++feature) {
            const auto extent = extents[feature->id];
            // Whether a feature has weights is unpredictable, so this must not be a branch.
            const float* rows[2] = {zeros, cells + extent.start + first};
            term.load(rows[extent.size == static_cast<uint32_t>(width)]);
            total.add(feature->value, term);
        }
        float sums[N];
        total.store(sums);
        // All but the last three are columns for certain, and a fixed count needs no loop.
        float* out = scores + first;
        for (int column = 0; column < N - 3; ++column) out[column] += sums[column];
        for (int column = N - 3; column < N; ++column) {
            if (column < width - first) out[column] += sums[column];
        }
    }

    // Four rows at a time, so that no addition waits for the one before. All must be full.
    void add_columns(const std::vector<int>& wanted) const {
        const Feature* at = features;
        for (; end - at >= 4; at += 4) {
            const float *a = row(at[0]), *b = row(at[1]), *c = row(at[2]), *d = row(at[3]);
            const float p = at[0].value, q = at[1].value, r = at[2].value, s = at[3].value;
            for (int i : wanted) scores[i] += (p * a[i] + q * b[i]) + (r * c[i] + s * d[i]);
        }
        for (; at != end; ++at) {
            for (int i : wanted) scores[i] += at->value * row(*at)[i];
        }
    }

    const float* row(Feature feature) const { return cells + extents[feature.id].start; }

    void add_full(const std::vector<int>* wanted) const {
        if (wanted && 4 * wanted->size() < static_cast<size_t>(width)) return add_columns(*wanted);
        run_widest(*this);
    }

    // Adds the sparse rows here, and sets the full ones aside.
    void add_mixed(const uint16_t* columns, const std::vector<int>* wanted) const {
        const int BATCH = 64;
        Feature full[BATCH];
        Feature* next = full;
        for (const Feature* feature = features; feature != end; ++feature) {
            const auto extent = extents[feature->id];
            const bool is_full = extent.size == static_cast<uint32_t>(width);
            *next = *feature;
            next += is_full;
            const size_t last = extent.start + (is_full ? 0 : extent.size);
            for (size_t cell = extent.start; cell < last; ++cell) {
                scores[columns[cell]] += feature->value * cells[cell];
            }
            if (next == full + BATCH || feature + 1 == end) {
                Scoring{full, next, extents, cells, width, scores}.add_full(wanted);
                next = full;
            }
        }
    }
};

// Adds to the `wanted` scores at least, which are distinct, or to all if that is null.
template <class Extents, class Feature>
inline void add_weights(
    const Feature* features, size_t size, Extents extents, const float* cells,
    const uint16_t* columns, int width, const std::vector<int>* wanted, float* scores
) {
    Scoring<Extents, Feature> scoring = {features, features + size, extents, cells, width, scores};
    columns ? scoring.add_mixed(columns, wanted) : run_widest(scoring);
}

}  // namespace crsklearn
