// From Python's arrays to the kernels' arguments, with a check of each.
//
// After the first failure, an exception is set and the later steps do nothing. So a function reads
// and checks all its arguments, and asks once whether it may go on.
#pragma once

#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <string.h>

#include "kernels.h"

enum { MOST_ARRAYS = 5 };

// The arrays that a call has borrowed.
typedef struct {
    Py_buffer views[MOST_ARRAYS];
    int count;
    bool failed;
} Call;

// The letters of Python's struct module.
typedef enum { INT8 = 'b', UINT8 = 'B', INT32 = 'i', INT64 = 'l', FLOAT32 = 'f' } Type;
typedef enum { READ = PyBUF_RECORDS_RO, WRITE = PyBUF_RECORDS } Access;

static bool require(Call *call, bool condition, const char *problem) {
    if (!condition && !call->failed) {
        PyErr_SetString(PyExc_ValueError, problem);
        call->failed = true;
    }
    return !call->failed;
}

static void give_back(Call *call) {
    while (call->count)
        PyBuffer_Release(&call->views[--call->count]);
}

// What a function returns: its result, or None if it has none.
static PyObject *end_call(Call *call, void *result) {
    give_back(call);
    return call->failed ? NULL : result ? result : Py_NewRef(Py_None);
}

static Py_buffer *borrow(Call *call, PyObject *array, Type type, Access access, int axes) {
    if (!require(call, call->count < MOST_ARRAYS, "too many arrays"))
        return NULL;
    Py_buffer *view = &call->views[call->count];
    if (PyObject_GetBuffer(array, view, (int)access) < 0) {
        call->failed = true;
        return NULL;
    }
    call->count++;
    const Size size = type == INT64 ? 8 : type == INT8 || type == UINT8 ? 1 : 4;
    const char letter = view->format[0] == 'q' ? INT64 : view->format[0];
    if (!require(call, letter == (char)type && !view->format[1] && view->itemsize == size,
                 "an array has the wrong type") ||
        !require(call, view->ndim == axes, "an array has the wrong number of axes"))
        return NULL;
    const Size last = view->shape[axes - 1];
    require(call, view->shape[0] <= INT32_MAX && last <= INT32_MAX, "an array is too large");
    require(call, (uintptr_t)view->buf % (uintptr_t)size == 0, "an array is not aligned");
    require(call, last <= 1 || view->strides[axes - 1] == size, "an array's row has gaps");
    return call->failed ? NULL : view;
}

static Matrix any_matrix(Call *call, PyObject *array, Type type, Access access) {
    const Py_buffer *view = borrow(call, array, type, access, 2);
    if (!view)
        return (Matrix){0};
    const Size rows = view->shape[0], columns = view->shape[1], size = view->itemsize;
    const Size stride = rows > 1 ? view->strides[0] : columns * size;
    require(call, columns > 0, "a matrix has no columns");
    require(call, stride >= columns * size && stride % size == 0, "a matrix's rows overlap");
    return (Matrix){view->buf, rows, columns, stride / size};
}

static Matrix matrix(Call *call, PyObject *array, Type type, Access access, Size rows,
                     Size columns) {
    const Matrix found = any_matrix(call, array, type, access);
    require(call, found.rows == rows && found.columns == columns, "a matrix has the wrong shape");
    return found;
}

static void *vector(Call *call, PyObject *array, Type type, Access access, Size length) {
    const Py_buffer *view = borrow(call, array, type, access, 1);
    return view && require(call, view->shape[0] == length, "a vector has the wrong length")
               ? view->buf
               : NULL;
}

// A negative `rows` stands for any number.
static Sentences sentences(Call *call, PyObject *array, Size rows) {
    const Py_buffer *view = borrow(call, array, INT64, READ, 1);
    if (!view || !require(call, view->shape[0] > 0, "there are no offsets"))
        return (Sentences){0};
    Sentences found = {.offsets = view->buf, .count = view->shape[0] - 1};
    const int64_t *offsets = found.offsets, end = offsets[found.count];
    require(call, offsets[0] == 0 && (rows < 0 ? end <= INT32_MAX : end == rows),
            "the offsets do not span the rows");
    for (Size i = 0; i < found.count; i++) {
        if (!require(call, offsets[i] <= offsets[i + 1] && offsets[i + 1] <= end,
                     "the offsets are out of order"))
            break;
        const Size length = offsets[i + 1] - offsets[i];
        found.longest = length > found.longest ? length : found.longest;
        found.pairs += length * length;
    }
    return found;
}

static Matrix indices(Call *call, PyObject *array, Size limit) {
    const Matrix found = any_matrix(call, array, INT64, READ);
    bool in_range = true;
    for (Size row = 0; row < found.rows && !call->failed; row++) {
        const int64_t *own = (const int64_t *)found.data + row * found.stride;
        for (Size column = 0; column < found.columns; column++)
            in_range &= (uint64_t)own[column] < (uint64_t)limit;
    }
    require(call, in_range, "an index is beyond its table");
    return found;
}
