# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""The target as it grows. An addition changes only its ancestors' hashes, so F1 costs O(depth)."""

cimport cython
from cython.operator cimport dereference
from libcpp.utility cimport pair

from crsklearn._native.random cimport mix


@cython.final
cdef class TargetTree:
    def __init__(self, Grammar grammar not None):
        self.grammar = grammar

    cdef void clear(self) noexcept nogil:
        self.nodes.clear()
        self.entries.clear()
        self.n_elements = self.n_matched = 0
        self.is_scored = False

    cdef int become_target(self) except -1 nogil:
        cdef int node
        cdef Node* child
        cdef uint64_t key
        for node in range(self.nodes.size() - 1, 0, -1):
            child = &self.nodes[node]
            self.nodes[child.item.parent].content += share(child)
        self.unmatched.clear()
        for node in range(self.nodes.size()):
            if self.nodes[node].item.label != TEXT:
                key = digest(&self.nodes[node])
                self.unmatched.insert(pair[uint64_t, int](key, 0))  # `[]` cannot report a failure
                self.unmatched[key] += 1
        self.n_wanted = self.n_elements
        self.clear()
        self.is_scored = True
        return 0

    cdef int add(self, Item item, int text_id) except -1 nogil:
        cdef int node = self.nodes.size()
        cdef uint64_t content = text_id if item.label == TEXT else 0
        self.nodes.push_back(Node(item, NONE, NONE, 0, -1, content, 0, -1, NONE))
        if item.parent >= 0:
            self._add_child(node)
        self._score(node, 1)
        return node

    cdef void undo_add(self) noexcept nogil:
        cdef const Node* node = &self.nodes.back()
        cdef Node* parent
        cdef Entry* entry
        self._score(self.nodes.size() - 1, -1)
        if node.item.parent >= 0:
            parent = &self.nodes[node.item.parent]
            entry = &self.entries[parent.first_entry]
            while entry.label != node.item.label:
                entry = &self.entries[entry.next]
            entry.latest = node.previous_alike
            entry.count -= 1
            if entry.count == 0:
                parent.first_entry = entry.next
                self.entries.pop_back()
            if self._rank(parent, node.item.label) >= 0:
                parent.last_child, parent.child_before = parent.child_before, node.displaced
                parent.n_children -= 1
        self.nodes.pop_back()

    cdef int latest_child(self, int parent, int label) noexcept nogil:
        cdef int entry = self.nodes[parent].first_entry
        while entry >= 0 and self.entries[entry].label != label:
            entry = self.entries[entry].next
        return -1 if entry < 0 else self.entries[entry].latest

    cdef double f1(self) noexcept nogil:
        return 2.0 * self.n_matched / (self.n_elements + self.n_wanted) if self.is_scored else 0

    cdef int n_missing(self, int label, int text_id) noexcept nogil:
        cdef Node text, element
        text.item.label, text.content, text.position = TEXT, text_id, mix(1)
        element.item.label, element.content = label, share(&text)
        cdef unordered_map[uint64_t, int].iterator found = self.unmatched.find(digest(&element))
        return -1 if found == self.unmatched.end() else max(dereference(found).second, 0)

    cdef int _add_child(self, int node) except -1 nogil:
        """Put a new child after its siblings of the same rank."""
        cdef int label = self.nodes[node].item.label
        cdef Node* parent = &self.nodes[self.nodes[node].item.parent]
        cdef int rank = self._rank(parent, label)
        cdef int index = parent.first_entry, n_before = 0
        cdef bint found = False
        cdef Entry* entry
        while index >= 0:
            entry = &self.entries[index]
            if rank == self._rank(parent, entry.label):
                n_before += entry.count
            if entry.label == label:
                self.nodes[node].previous_alike = entry.latest
                entry.latest, found = node, True
                entry.count += 1
            index = entry.next
        if not found:
            self.entries.push_back(Entry(label, node, 1, parent.first_entry))
            parent.first_entry = self.entries.size() - 1
        self.nodes[node].position = mix((<uint64_t>rank << 32) + n_before + 1)
        if rank >= 0:  # not an attribute
            self.nodes[node].displaced = parent.child_before
            parent.child_before, parent.last_child = parent.last_child, label
            parent.n_children += 1
        return 0

    cdef int _rank(self, const Node* parent, int label) noexcept nogil:
        if label == TEXT:
            return 0
        return self.grammar.ranks[self.grammar.tags[parent.item.label], label]

    cdef void _score(self, int node, int sign) noexcept nogil:
        """Count a childless node in, or out, and pass the change up."""
        cdef int above = self.nodes[node].item.parent
        cdef uint64_t before, change = sign * share(&self.nodes[node])
        if self.nodes[node].item.label != TEXT:
            self.n_elements += sign
            if self.is_scored:
                self._count(node, sign)
        while self.is_scored and above >= 0:
            self._count(above, -1)
            before = share(&self.nodes[above])
            self.nodes[above].content += change
            self._count(above, 1)
            change = share(&self.nodes[above]) - before
            above = self.nodes[above].item.parent

    cdef void _count(self, int node, int change) noexcept nogil:
        """Count an element's subtree in, or out."""
        cdef unordered_map[uint64_t, int].iterator found = self.unmatched.find(
            digest(&self.nodes[node])
        )
        if found != self.unmatched.end():
            if dereference(found).second > (0 if change > 0 else -1):
                self.n_matched += change
            dereference(found).second -= change


cdef inline uint64_t digest(const Node* node) noexcept nogil:
    return mix(mix(node.item.label + 3) + node.content)


cdef inline uint64_t share(const Node* node) noexcept nogil:
    """What a node adds to its parent's content."""
    return mix(digest(node) + node.position)
