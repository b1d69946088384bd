"""A page's groups of runs, and how the other runs stand to the one that is a list's core."""

cimport cython

cdef enum:
    HIGHEST = 6  # a list reaches so many levels above the element that holds its core
    # The flags of a text that has been seen
    OF_ITEM = 1
    OF_MEMBER = 2


@cython.final
cdef class Groups:
    cdef int index(
        self, const int32_t* parents, int n_nodes, const Run* runs, int n_runs
    ) except -1 nogil:
        """Turn to another page."""
        cdef int node, run, number, first = 0
        cdef Group* group
        self.parents, self.runs, self.n_runs = parents, runs, n_runs
        self.ends.assign(n_nodes, 0)
        for node in range(n_nodes - 1, -1, -1):
            self.ends[node] = max(self.ends[node], node + 1)
            if node:
                self.ends[self.parents[node]] = max(self.ends[self.parents[node]], self.ends[node])
        self.groups.clear()
        for run in range(self.n_runs):
            self.groups.resize(max(self.groups.size(), <size_t>self.runs[run].group + 1))
            self.groups[self.runs[run].group].size += 1
        for number in range(self.groups.size()):
            group = &self.groups[number]
            group.first, first, group.size = first, first + group.size, 0
        self.members.resize(first)
        for run in range(self.n_runs):
            group = &self.groups[self.runs[run].group]
            self.members[group.first + group.size] = run
            group.size += 1
        return 0

    cdef int list_items(
        self, int core, const Option* options, int first, int end, vector[Item]& items
    ) except -1 nogil:
        """Add the runs of the core's kind that lie around it, and do not repeat its members."""
        cdef Group group = self.groups[core]
        cdef const int* members = &self.members[group.first]
        cdef int index, n_before = 0, n_members = self.count_once(group)
        cdef int holder = self.holder_of(members[0], members[n_members - 1])
        cdef Run run, model = self.runs[members[0]]
        cdef bint is_member
        cdef Item item
        self._seen.assign(self.n_runs, 0)
        for index in range(group.size):
            self._seen[self.runs[members[index]].text] = OF_MEMBER

        index = first
        while index < end:
            item.run, item.first_option = options[index].run, index
            while index < end and options[index].run == item.run:
                index += 1
            while n_before < n_members and members[n_before] < item.run:
                n_before += 1
            run = self.runs[item.run]
            is_member = n_before < n_members and members[n_before] == item.run
            item.n_options, item.height = index - item.first_option, self.height(run.outer, holder)
            if run.kind != model.kind or item.height > HIGHEST:
                continue
            if self._seen[run.text] & OF_MEMBER and not is_member:
                continue
            item.likeness = (run.tag_path == model.tag_path) + 2 * (run.name == model.name)
            item.likeness += is_member
            item.place = 1 if is_member else (n_before > 0) + (n_before == n_members)
            item.nesting = 0
            if n_before and run.start < self.runs[members[n_before - 1]].end:
                item.nesting = 2
            elif n_before < n_members and not is_member:
                item.nesting = self.runs[members[n_before]].start < run.end
            item.is_only_member = is_member and n_members == 1
            item.is_repeat = self._seen[run.text] & OF_ITEM
            self._seen[run.text] |= OF_ITEM
            items.push_back(item)
        return 0

    cdef int holder_of(self, int first_run, int last_run) noexcept nogil:
        cdef int node = max(self.parents[self.runs[first_run].outer], 0)
        while self.runs[last_run].outer >= self.ends[node]:
            node = self.parents[node]
        return node

    cdef int height(self, int node, int holder) noexcept nogil:
        """Count the levels from `holder` up to an element that holds `node`, up to one too many."""
        cdef int height = 0
        while height <= HIGHEST and not holder <= node < self.ends[holder]:
            holder, height = self.parents[holder], height + 1
        return height

    cdef int count_once(self, Group group) except -1 nogil:
        """Count a group's members, up to where another element gives them all again."""
        cdef const int* members = &self.members[group.first]
        cdef int index, n_once = 0, n_again = 0
        self._seen.assign(self.n_runs, False)
        for index in range(group.size):
            if self._seen[self.runs[members[index]].text]:
                n_again += 1
            else:
                self._seen[self.runs[members[index]].text], n_once, n_again = True, index + 1, 0
        if n_again < n_once:
            return group.size
        cdef int holder = self.holder_of(members[0], members[n_once - 1])
        return n_once if self.runs[members[n_once]].outer >= self.ends[holder] else group.size
