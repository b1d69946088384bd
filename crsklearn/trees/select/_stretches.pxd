from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector
from crsklearn.trees.select._candidates cimport Text


# Some adjacent texts of a page. The other fields are as in `Span`.
cdef struct Stretch:
    int first
    int end
    int form
    int inner
    int outer


cdef int find_stretches(
    Source page, vector[Text]& texts, int kinds, vector[Stretch]& found
) except -1
