# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""The target as it grows. An addition changes only its ancestors' hashes, so F1 costs O(depth)."""

cimport cython

from crsklearn._native.random cimport mix


@cython.final
cdef class TargetTree:
    def __init__(self, Grammar grammar not None):
        self.grammar, self.subtrees = grammar, HashTable(0, sizeof(Subtree) // sizeof(uint32_t))

    cdef void clear(self) noexcept nogil:
        self.nodes.clear()
        self.entries.clear()
        self.n_elements = self.n_matched = 0
        self.is_scored = False

    cdef int become_target(self) except -1 nogil:
        cdef int node
        cdef Node* child
        cdef Subtree* subtree
        cdef uint64_t hash
        for node in range(self.nodes.size() - 1, 0, -1):
            child = &self.nodes[node]
            self.nodes[child.item.parent].content += share(child, digest(child))
        self.subtrees.reset(self.n_elements)
        for node in range(self.nodes.size()):
            if self.nodes[node].item.label != TEXT:
                hash = digest(&self.nodes[node])
                subtree = self._find(hash)
                subtree[0] = Subtree(tag_of(hash), hash >> 32, subtree.n_unmatched + 1)
        self.n_wanted = self.n_elements
        self.clear()
        self.is_scored = True
        return 0

    cdef int add(self, Item item, int text_id) except -1 nogil:
        cdef int node = self.nodes.size()
        cdef uint64_t content = text_id if item.label == TEXT else 0
        self.nodes.push_back(Node(item, NONE, NONE, 0, -1, content, 0, 0, NULL, -1, NONE))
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
        element.item.label, element.content = label, share(&text, digest(&text))
        cdef const Subtree* found = self._find(digest(&element))
        return max(found.n_unmatched, 0) if found.tag else -1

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

    cdef void _score(self, int index, int sign) noexcept nogil:
        """Count a childless node in, or out, and pass the change up."""
        cdef Node* node = &self.nodes[index]
        cdef uint64_t change, before
        self.n_elements += sign * (node.item.label != TEXT)
        if not self.is_scored:
            return
        if sign > 0:
            self._count_in(node)
        else:
            self._count_out(node)
        change = sign * node.share
        while node.item.parent >= 0:
            node = &self.nodes[node.item.parent]
            before = node.share
            self._count_out(node)
            node.content += change
            self._count_in(node)
            change = node.share - before

    cdef void _count_in(self, Node* node) noexcept nogil:
        cdef uint64_t hash = digest(node)
        node.share = share(node, hash)
        if node.item.label == TEXT:
            return
        node.subtree = self._find(hash)
        if node.subtree.tag:
            self.n_matched += node.subtree.n_unmatched > 0
            node.subtree.n_unmatched -= 1
        else:
            node.subtree = NULL

    cdef void _count_out(self, const Node* node) noexcept nogil:
        if node.subtree != NULL:
            node.subtree.n_unmatched += 1
            self.n_matched -= node.subtree.n_unmatched > 0

    cdef Subtree* _find(self, uint64_t hash) noexcept nogil:
        """Find the slot that holds a subtree, or the free one that would."""
        cdef size_t at = tag_of(hash)
        cdef Subtree* slot
        while True:
            at = self.subtrees.find(tag_of(hash), at)
            slot = <Subtree*>self.subtrees.slot(at)
            if not slot.tag or (slot.tag == tag_of(hash) and slot.check == hash >> 32):
                return slot
            at += 1


cdef inline uint32_t tag_of(uint64_t hash) noexcept nogil:
    return <uint32_t>hash | <uint32_t>0x80000000


cdef inline uint64_t digest(const Node* node) noexcept nogil:
    return mix(mix(node.item.label + 3) + node.content)


cdef inline uint64_t share(const Node* node, uint64_t digest) noexcept nogil:
    """What a node adds to its parent's content."""
    return mix(digest + node.position)
