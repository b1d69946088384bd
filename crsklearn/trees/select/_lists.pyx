"""How a page's candidates stand to the group that is a list's anchor."""

cimport cython

from crsklearn.trees.select import _settings as settings

cdef int HIGHEST = settings.HIGHEST

cdef enum:
    # The flags of a text that has been seen
    OF_ITEM = 1
    OF_MEMBER = 2


@cython.final
cdef class ListFinder:
    cdef int index(self, const int32_t[::1] parents, const CandidateRow[::1] rows) except -1 nogil:
        """Turn to another page."""
        cdef int node, candidate, number, first = 0, n_nodes = parents.shape[0]
        cdef Group* group
        self.parents, self.rows, self.n_rows = &parents[0], &rows[0], rows.shape[0]
        self.ends.assign(n_nodes, 0)
        for node in range(n_nodes - 1, -1, -1):
            self.ends[node] = max(self.ends[node], node + 1)
            if node:
                self.ends[self.parents[node]] = max(self.ends[self.parents[node]], self.ends[node])
        self.groups.clear()
        for candidate in range(self.n_rows):
            self.groups.resize(max(self.groups.size(), <size_t>self.rows[candidate].group + 1))
            self.groups[self.rows[candidate].group].size += 1
        for number in range(self.groups.size()):
            group = &self.groups[number]
            group.first, first, group.size = first, first + group.size, 0
        self.members.resize(first)
        for candidate in range(self.n_rows):
            group = &self.groups[self.rows[candidate].group]
            self.members[group.first + group.size] = candidate
            group.size += 1
        return 0

    cdef int list_items(
        self, int anchor, const Option* options, int first, int end, vector[Item]& items
    ) except -1 nogil:
        """Add the candidates of the anchor's kind around it that do not repeat its members."""
        cdef Group group = self.groups[anchor]
        cdef const int* members = &self.members[group.first]
        cdef int index, n_before = 0, n_members = self.count_once(group)
        cdef int container = self.container_of(members[0], members[n_members - 1])
        cdef CandidateRow candidate, model = self.rows[members[0]]
        cdef bint is_member
        cdef Item item
        item.row = -1
        self._seen.assign(self.n_rows, 0)
        for index in range(group.size):
            self._seen[self.rows[members[index]].text] = OF_MEMBER

        index = first
        while index < end:
            item.candidate, item.first_option = options[index].candidate, index
            while index < end and options[index].candidate == item.candidate:
                index += 1
            while n_before < n_members and members[n_before] < item.candidate:
                n_before += 1
            candidate = self.rows[item.candidate]
            is_member = n_before < n_members and members[n_before] == item.candidate
            item.n_options = index - item.first_option
            item.height = self.height(candidate.outer, container)
            if candidate.kind != model.kind or item.height > HIGHEST:
                continue
            if self._seen[candidate.text] & OF_MEMBER and not is_member:
                continue
            item.likeness = (candidate.tag_path == model.tag_path) + is_member
            item.likeness += 2 * (candidate.name == model.name)
            item.place = 1 if is_member else (n_before > 0) + (n_before == n_members)
            item.nesting = 0
            if n_before and candidate.start < self.rows[members[n_before - 1]].end:
                item.nesting = 2
            elif n_before < n_members and not is_member:
                item.nesting = self.rows[members[n_before]].start < candidate.end
            item.is_only_member = is_member and n_members == 1
            item.is_repeat = self._seen[candidate.text] & OF_ITEM
            self._seen[candidate.text] |= OF_ITEM
            items.push_back(item)
        return 0

    cdef int container_of(self, int first, int last) noexcept nogil:
        cdef int node = max(self.parents[self.rows[first].outer], 0)
        while self.rows[last].outer >= self.ends[node]:
            node = self.parents[node]
        return node

    cdef int height(self, int node, int container) noexcept nogil:
        """Count the levels from `container` up to one that holds `node`, up to one too many."""
        cdef int height = 0
        while height <= HIGHEST and not container <= node < self.ends[container]:
            container, height = self.parents[container], height + 1
        return height

    cdef int count_once(self, Group group) except -1 nogil:
        """Count a group's members, up to where another element gives them all again."""
        cdef const int* members = &self.members[group.first]
        cdef int index, n_once = 0, n_again = 0
        self._seen.assign(self.n_rows, False)
        for index in range(group.size):
            if self._seen[self.rows[members[index]].text]:
                n_again += 1
            else:
                self._seen[self.rows[members[index]].text], n_once, n_again = True, index + 1, 0
        if n_again < n_once:
            return group.size
        cdef int container = self.container_of(members[0], members[n_once - 1])
        return n_once if self.rows[members[n_once]].outer >= self.ends[container] else group.size
