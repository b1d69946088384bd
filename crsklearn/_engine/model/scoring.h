// The innermost loop: adding up the weights of a row's features. See matrix.pxd for the layout.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "crsklearn/_native/prefetch.h"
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

// Adds the rows that are full, to all columns.
template <class Extents, class Feature>
struct FullRows {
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
};

// A score is wanted together with those around it, since a vector costs as much as a number.
const int COLUMNS_PER_STRIP = 8;

// Adds rows that are all full, to some strips of their columns.
struct Strips {
    static const int MOST = 6;  // as many as stay in registers, with their places
    struct Row { const float* cells; float value; };
    const Row *rows, *end;
    const std::vector<int>& strips;
    int width;
    float* scores;

    template <int BYTES>
    void run() const {
        const int *next = strips.data(), *last = next + strips.size();
        for (; last - next > MOST / 2; next += last - next < MOST ? last - next : MOST) {
            add<BYTES, MOST>(next, last);
        }
        if (next < last) add<BYTES, MOST / 2>(next, last);
    }

    template <int BYTES, int N>
    void add(const int* next, const int* last) const {
        static const float zeros[COLUMNS_PER_STRIP] = {};
        const int count = std::min<int>(last - next, N);
        Registers<float, COLUMNS_PER_STRIP, BYTES> totals[N], term;
        size_t firsts[N];
        for (int i = 0; i < N; ++i) {
            // The last strip of a row is read from further left, so that it ends with the row.
            const int first = COLUMNS_PER_STRIP * next[std::min(i, count - 1)];
            firsts[i] = std::min(first, width - COLUMNS_PER_STRIP);
            totals[i].load(zeros);
        }
        for (const Row* row = rows; row != end; ++row) {
            for (int i = 0; i < N; ++i) {
                term.load(row->cells + firsts[i]);
                totals[i].add(row->value, term);
            }
        }
        float sums[N][COLUMNS_PER_STRIP];
        for (int i = 0; i < N; ++i) totals[i].store(sums[i]);
        for (int i = 0; i < count; ++i) {
            const int n_repeated = COLUMNS_PER_STRIP * next[i] - firsts[i];
            for (int at = 0; at < COLUMNS_PER_STRIP; ++at) {
                scores[firsts[i] + at] += at < n_repeated ? 0 : sums[i][at];
            }
        }
    }
};

// Adds rows of which some are sparse. Those are mostly of rare features, and so far from the cache:
// they are asked for first, and added last.
template <class Extents, class Feature>
struct MixedRows {
    static const int BATCH = 128;
    Extents extents;
    const float* cells;
    const uint16_t* columns;
    int width;
    const std::vector<int>* strips;
    float* scores;

    void add_batch(const Feature* features, const Feature* end) const {
        Feature full[BATCH], sparse[BATCH];
        Feature *end_full = full, *end_sparse = sparse;
        for (const Feature* feature = features; feature != end; ++feature) {
            const uint32_t size = extents[feature->id].size;
            *end_full = *end_sparse = *feature;
            end_full += size == static_cast<uint32_t>(width);
            end_sparse += size - 1 < static_cast<uint32_t>(width - 1);
        }
        for (const Feature* feature = sparse; feature != end_sparse; ++feature) {
            const auto extent = extents[feature->id];
            prefetch(columns + extent.start);
            prefetch(cells + extent.start);
            prefetch(cells + extent.start + extent.size - 1);
        }
        add_full(full, end_full);
        for (const Feature* feature = sparse; feature != end_sparse; ++feature) {
            const auto extent = extents[feature->id];
            const float value = feature->value;
            for (size_t cell = extent.start; cell < extent.start + extent.size; ++cell) {
                scores[columns[cell]] += value * cells[cell];
            }
        }
    }

    void add_full(const Feature* features, const Feature* end) const {
        if (!strips || width < COLUMNS_PER_STRIP) {
            const FullRows<Extents, Feature> whole = {features, end, extents, cells, width, scores};
            return run_widest(whole);
        }
        Strips::Row rows[BATCH], *row = rows;
        for (const Feature* feature = features; feature != end; ++feature) {
            *row++ = {cells + extents[feature->id].start, feature->value};
        }
        run_widest(Strips{rows, row, *strips, width, scores});
    }
};

// Adds to the scores of the `strips` at least, which are distinct, or to all if that is null.
template <class Extents, class Feature>
inline void add_weights(
    const Feature* features, size_t size, Extents extents, const float* cells,
    const uint16_t* columns, int width, const std::vector<int>* strips, float* scores
) {
    const Feature* end = features + size;
    if (!columns) {
        return run_widest(FullRows<Extents, Feature>{features, end, extents, cells, width, scores});
    }
    const MixedRows<Extents, Feature> rows = {extents, cells, columns, width, strips, scores};
    for (; end - features > rows.BATCH; features += rows.BATCH) {
        rows.add_batch(features, features + rows.BATCH);
    }
    rows.add_batch(features, end);
}

}  // namespace crsklearn
